/** Lua: the standard libraries as gopher-lua has them, and which of them each profile sees. */
export const LIBRARIES = String.raw`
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

local function isLess(left, right) return left < right end

-- Go sorts up to twelve items by insertion, which keeps ties in order, and never raises for an
-- inconsistent comparison. Longer lists are merged from such runs.
local function sort(t, less, from, to)
  if to - from < 12 then
    for last = from + 1, to do
      for place = last, from + 1, -1 do
        if not less(t[place], t[place - 1]) then break end
        t[place], t[place - 1] = t[place - 1], t[place]
      end
    end
    return
  end
  local middle = (from + to) // 2
  sort(t, less, from, middle)
  sort(t, less, middle + 1, to)
  local lower, left, right = table.move(t, from, middle, from, {}), from, middle + 1
  while left <= middle do
    local place = left + right - middle - 1
    if right <= to and less(t[right], lower[left]) then
      t[place], right = t[right], right + 1
    else
      t[place], left = lower[left], left + 1
    end
  end
end

local tables = {
  sort = function(t, less) sort(t, less or isLess, 1, #checked(t, "sort")) end,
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
}

local strings = {}
for name in string.gmatch("byte len lower rep reverse sub upper", "%S+") do
  strings[name] = function(subject, from, to) return string[name](text(subject), whole(from), whole(to)) end
end
for name in string.gmatch("find gmatch match", "%S+") do
  strings[name] = function(subject, pattern, from, isPlain)
    return string[name](text(subject), text(pattern), whole(from), isPlain)
  end
end
strings.char = string.char
strings.gfind = strings.gmatch
strings.gsub = function(subject, pattern, replacement, most)
  local replace = text(replacement)
  if type(replace) == "string" then
    -- A percent sign before anything but a digit or another stays as it is.
    replace = string.gsub(replace, "%%(.?)", function(after)
      if not string.find(after, "[%d%%]") then return "%%" .. after end
    end)
  elseif type(replacement) == "function" then
    replace = function(...) return text((replacement(...))) end
  elseif type(replacement) == "table" then
    replace = function(key) return text(replacement[key]) end
  end
  return string.gsub(text(subject), text(pattern), replace, whole(most))
end
-- Go's Sprintf never raises. It prints what it could not use.
strings.format = function(format, ...)
  local values, place = table.pack(...), 0
  return (string.gsub(text(format), "(%%[-+ #%d.]*)(.)", function(flags, verb)
    if verb == "%" then return "%" end
    place = place + 1
    if place > values.n then return "%!" .. verb .. "(MISSING)" end
    local value = values[place]
    if string.find("cdioxX", verb, 1, true) then value = whole(value) end
    if string.find("qstv", verb, 1, true) then value = text(value) end
    local ok, printed = uncaught(pcall(string.format, flags .. (string.find("tv", verb, 1, true) and "s" or verb), value))
    return ok and printed or "%!" .. verb .. "(" .. tostring(text(value)) .. ")"
  end))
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
    cosh = function(x) return (math.exp(x) + math.exp(-x)) / 2 end,
    sinh = function(x) return (math.exp(x) - math.exp(-x)) / 2 end,
    tanh = function(x) return 1 - 2 / (math.exp(2 * x) + 1) end,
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
