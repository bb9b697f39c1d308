/** Lua: the standard libraries as gopher-lua has them, and which of them each profile sees. */
export const LIBRARIES = String.raw`
local function copy(from, into)
  into = into or {}
  for key, value in next, from do into[key] = value end
  return into
end

local function pick(from, names)
  local picked = {}
  for name in string.gmatch(names, "%S+") do picked[name] = from[name] end
  return picked
end

local function refuse(library, names, why)
  for name in string.gmatch(names, "%S+") do
    library[name] = function() error(name .. " " .. why, 0) end
  end
  return library
end

local function text(value)
  if type(value) == "number" then return host.formatNumber(value) end
  return value
end

local function whole(value)
  return type(value) == "number" and (math.modf(value)) or value
end

-- A limit that was reached ends the call, however the script tries to catch it.
local function uncaught(ok, ...)
  if not ok and host.isRunaway((...)) then error(..., 0) end
  return ok, ...
end

local function handled(handler, ok, ...)
  if ok then return ok, ... end
  return false, (handler((...)))
end

local base = copy(pick(_G, "assert error select type"), {
  _VERSION = "Lua 5.1",
  unpack = table.unpack,
  pairs = orderedPairs,
  ipairs = function(t) return ipairs(checked(t, "ipairs")) end,
  next = function(t, key) return next(checked(t, "next"), key) end,
  pcall = function(...) return uncaught(pcall(...)) end,
  xpcall = function(f, handler) return handled(handler, uncaught(pcall(f))) end,
  tostring = function(value) return tostring(text(value)) end,
  tonumber = function(value, radix)
    local isDecimal = radix == nil or radix == 10
    if isDecimal and type(value) == "string" and string.find(value, "^[%s%d+-]+[eE]") then
      return nil
    end
    local number
    if isDecimal then number = tonumber(value) else number = tonumber(text(value), radix) end
    return number and number + 0.0
  end,
  print = function(...)
    local values = table.pack(...)
    for place = 1, values.n do values[place] = tostring(text(values[place])) end
    host.print(table.concat(values, "\t"))
  end,
})
refuse(base, "dofile getfenv load loadfile loadstring module newproxy setfenv", "is not available")

local argoBase = copy({
  collectgarbage = function() return 0.0 end,
  rawequal = rawequal,
  rawget = function(t, key) return rawget(filled(t), key) end,
  rawset = function(t, key, value) return rawset(filled(t), key, value) end,
  getmetatable = function(value)
    local metatable = getmetatable(filled(value))
    if type(value) == "string" then return copy(metatable) end
    if metatable ~= ORDERED then return metatable end
  end,
  -- A finalizer would run in some later call. Lua 5.1 has none for tables either.
  setmetatable = function(t, metatable)
    if type(metatable) == "table" then rawset(filled(metatable), "__gc", nil) end
    return setmetatable(filled(t), metatable)
  end,
}, copy(base))

local NOT_IN_KARMADA = "is not supported by Karmada"
refuse(base, "collectgarbage getmetatable rawequal rawget rawset setmetatable", NOT_IN_KARMADA)

local tables = copy(pick(table, "sort"), {
  getn = function(t) return #checked(t, "getn") + 0.0 end,
  maxn = function(t)
    local most = 0.0
    for key in next, checked(t, "maxn") do
      if type(key) == "number" and key > most then most = key + 0.0 end
    end
    return most
  end,
  insert = function(t, ...)
    local place, value = ...
    local isOutside = select("#", ...) == 2 and (place > #checked(t, "insert") or place < 1)
    if isOutside then t[place] = value else table.insert(checked(t, "insert"), ...) end
  end,
  remove = function(t, place)
    place = place or #checked(t, "remove")
    if place >= 1 and place <= #t then return table.remove(t, place) end
    return nil
  end,
  concat = function(t, separator, from, to)
    local texts, length = {}, #checked(t, "concat")
    from, to = from or 1, math.min(to or length, length)
    for place = from, to do texts[place] = text(t[place]) end
    return table.concat(texts, text(separator), from, to)
  end,
})

local strings = {}
for name in string.gmatch("byte find gmatch len lower match rep reverse upper", "%S+") do
  local original = string[name]
  strings[name] = function(subject, ...) return original(text(subject), ...) end
end
strings.char = string.char
strings.gfind = strings.gmatch
strings.sub = function(subject, from, to) return string.sub(text(subject), whole(from), whole(to)) end
strings.gsub = function(subject, pattern, replacement, most)
  local replace = text(replacement)
  if type(replacement) == "function" then
    replace = function(...) return text((replacement(...))) end
  elseif type(replacement) == "table" then
    replace = function(key) return text(replacement[key]) end
  end
  return string.gsub(text(subject), pattern, replace, most)
end
strings.format = function(format, ...)
  local values, place = table.pack(...), 0
  format = string.gsub(format, "(%%[-+ #%d.]*)(.)", function(flags, verb)
    if verb == "%" then return end
    place = place + 1
    local isWhole = string.find("cdioxX", verb, 1, true)
    if isWhole then values[place] = whole(values[place]) end
    if verb == "s" or verb == "v" or verb == "q" then values[place] = text(values[place]) end
    if verb == "v" then return flags .. "s" end
  end)
  return string.format(format, table.unpack(values, 1, values.n))
end
refuse(strings, "dump", "is not available")

local karmadaStrings = {}
for name, original in next, strings do
  karmadaStrings[name] = function(subject, ...)
    if type(subject) == "string" and #subject > 1000000 then
      error("string." .. name .. " takes at most 1,000,000 bytes in Karmada", 0)
    end
    return original(subject, ...)
  end
end
refuse(karmadaStrings, "dump gsub rep", NOT_IN_KARMADA)

local maths = copy(
  pick(math, "abs acos asin atan cos deg exp fmod log max min pi rad sin sqrt tan"),
  {
    huge = 1.7976931348623157e308,
    atan2 = math.atan,
    mod = math.fmod,
    floor = function(x) return math.floor(x) + 0.0 end,
    ceil = function(x) return math.ceil(x) + 0.0 end,
    modf = math.modf,
    pow = function(x, y) return x ^ y end,
    ldexp = function(x, power) return x * 2.0 ^ power end,
    log10 = function(x) return math.log(x, 10) end,
    random = function(...) return math.random(...) + 0.0 end,
    randomseed = function() end,
  }
)

local clock = pick(host, "date time")
local kube = pick(host, "accuratePodRequirements getPodDependencies getResourceQuantity resourceAdd")

local PROFILES = {
  karmada = {
    base = base,
    libraries = { table = tables, os = clock, string = karmadaStrings, math = maths },
    modules = { kube = kube },
  },
  argocd = { base = argoBase, libraries = { table = tables, os = clock }, modules = {} },
  ["argocd-open"] = {
    base = argoBase,
    libraries = { table = tables, os = clock, string = strings, math = maths },
    modules = {},
  },
}
`;
