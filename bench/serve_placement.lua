-- wrk's side of serve_placement.py, for one thread.
-- Arguments: a prefix for ids, and how many reservations to keep before the oldest is released (0 for all).
local sizes = {{1, 1}, {1, 2}, {1, 2}, {1, 4}, {2, 2}, {2, 4}}
local prefix, kept
local asked, released = 0, 0
local held = {}
local threads = {}
placed, refused = 0, 0

function setup(thread)
  table.insert(threads, thread)
end

function init(args)
  prefix, kept = args[1], tonumber(args[2])
  wrk.headers["Authorization"] = "Bearer " .. os.getenv("BERTH_TOKEN")
  wrk.headers["Content-Type"] = "application/json"
end

function request()
  if kept > 0 and placed - released > kept then
    released = released + 1
    local id = held[released]
    held[released] = nil
    return wrk.format("DELETE", wrk.path .. "/" .. id)
  end
  asked = asked + 1
  local size = sizes[math.random(#sizes)]
  return wrk.format("POST", wrk.path, nil, string.format(
    '{"id": "%s-%d", "cpus": %d, "memory_gib": %d, "tenant": "t%d"}', prefix, asked, size[1], size[2], asked % 500))
end

function response(status, _, body)
  if status == 201 then
    placed = placed + 1
    held[placed] = body:match('"id":"([^"]+)"')
  elseif status ~= 200 then
    refused = refused + 1
  end
end

function done(summary, latency)
  local errors = summary.errors
  print(string.format('{"seconds": %f, "requests": %d, "placed": %d, "failed": %d, "p50_ms": %f, "p99_ms": %f, "most_ms": %f}',
    summary.duration / 1e6, summary.requests, threads[1]:get("placed"),
    threads[1]:get("refused") + errors.connect + errors.read + errors.write + errors.timeout,
    latency:percentile(50) / 1e3, latency:percentile(99) / 1e3, latency.max / 1e3))
end
