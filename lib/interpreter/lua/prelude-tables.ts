/** Lua: tables that fill themselves when touched, tables that remember their order, and `pairs`. */
export const TABLES = String.raw`
local fill = host.fill
local UNFILLED = {
  __index = function(t, key) fill(t) return t[key] end,
  __newindex = function(t, key, value) fill(t) t[key] = value end,
  __len = function(t) fill(t) return #t end,
}

local function copy(from, into)
  into = into or {}
  for key, value in next, from do into[key] = value end
  return into
end

-- By library and by metatable: what makes an empty table read as that library.
local views, viewed = {}, {}

local function filled(t)
  local metatable = getmetatable(t)
  if metatable == UNFILLED then
    fill(t)
  elseif viewed[metatable] then
    copy(viewed[metatable], setmetatable(t, nil))
  end
  return t
end

-- A copy that is made only when it is changed or looked into, which most calls never do.
local function lazyCopy(library)
  if not views[library] then
    views[library] = { __index = library, __newindex = function(t, key, value) filled(t)[key] = value end }
    viewed[views[library]] = library
  end
  return setmetatable({}, views[library])
end

local orders = setmetatable({}, { __mode = "k" })
local ORDERED = {
  __newindex = function(t, key, value)
    rawset(t, key, value)
    if value ~= nil and type(key) ~= "number" then
      local order = orders[t]
      order[#order + 1] = key
    end
  end,
}

local function ordered(t, keys)
  orders[t] = keys
  return setmetatable(t, ORDERED)
end

local function checked(t, name)
  if type(t) ~= "table" then
    error("bad argument #1 to '" .. name .. "' (table expected, got " .. type(t) .. ")", 0)
  end
  return filled(t)
end

-- Numbers first, then keys in the order of their insertion, then the rest by name.
local function orderedPairs(t)
  local keys, names, others, taken = {}, {}, {}, {}
  for _, key in ipairs(orders[checked(t, "pairs")] or names) do
    if not taken[key] then
      taken[key] = true
      others[#others + 1] = key
    end
  end
  for key in next, t do
    local list = type(key) == "number" and keys or type(key) == "string" and names or others
    if not taken[key] then list[#list + 1] = key end
  end
  table.sort(keys)
  table.sort(names)
  table.move(others, 1, #others, #keys + 1, keys)
  table.move(names, 1, #names, #keys + 1, keys)

  local place = 0
  return function()
    while place < #keys do
      place = place + 1
      local value = rawget(t, keys[place])
      if value ~= nil then return keys[place], value end
    end
  end, t, nil
end
`;
