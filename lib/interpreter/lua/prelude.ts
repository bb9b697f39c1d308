import { LIBRARIES } from './prelude-libraries';
import { TABLES } from './prelude-tables';

/** Lua: fresh globals for each call, and the call itself. */
const CALLS = String.raw`
local stringMetatable = getmetatable("")

-- Library tables are copied too, or one call's change to them would reach the next.
local function newGlobals(profile)
  local globals, loaded = copy(profile.base), {}
  for name, library in next, profile.libraries do loaded[name] = lazyCopy(library) end
  copy(loaded, globals)
  globals._G = globals
  globals.package = { loaded = loaded, preload = {} }
  globals.require = function(name)
    if not loaded[name] and profile.modules[name] then loaded[name] = copy(profile.modules[name]) end
    return loaded[name] or error("there is no module " .. tostring(name), 0)
  end
  stringMetatable.__index = loaded.string
  return globals
end

local function noteLine(problem)
  for level = 2, 50 do
    local frame = debug.getinfo(level, "Sl")
    if not frame then break end
    if frame.source == "=script" then
      host.noteLine(frame.currentline)
      break
    end
  end
  return problem
end

local function perform(chunk, profile, name)
  local globals = newGlobals(PROFILES[profile])
  if not name then
    globals.obj, globals.actionParams = host.inputs(), {}
    return host.deliver(chunk(globals, text, ordered))
  end
  chunk(globals, text, ordered)
  if type(globals[name]) ~= "function" then error("the script defines no function " .. name, 0) end
  return host.deliver(globals[name](host.inputs()))
end

local function call(...)
  local ok, problem = xpcall(perform, noteLine, ...)
  if ok then return end
  if host.isRunaway(problem) then collectgarbage() end
  error(type(problem) == "string" and problem or text(problem), 0)
end

return call, UNFILLED
`;

/**
 * A chunk that takes the host's functions. It alone sees the engine's own globals, among which are
 * `io`, `os` and `debug`; a script sees only what `newGlobals` gives it.
 */
export const PRELUDE = `local host = ...\n${TABLES}${LIBRARIES}${CALLS}`;
