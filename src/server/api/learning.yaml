paths:
  /v1/clusters/{cluster}/series:
    get:
      operationId: series
      summary: The cluster's load and hosts over time
      description: >-
        The points are evenly spaced, oldest first, from the first that is known within the span to now.
        The step is 5 minutes for a span of up to 3 days, 30 minutes up to 35 days, and 6 hours beyond.
        It is longer where looks are further apart than that.
        Where Berth did not look, every figure of a point is null.
      parameters: [{$ref: "#/components/parameters/cluster"}, {$ref: "#/components/parameters/span"}]
      responses:
        "200":
          description: The series
          content:
            application/json:
              schema:
                type: object
                required: [cluster, step_s, points]
                properties:
                  cluster: {type: string}
                  step_s: {type: number}
                  points: {type: array, items: {$ref: "#/components/schemas/SeriesPoint"}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/clusters/{cluster}/hosts/{host}/series:
    get:
      operationId: hostSeries
      summary: One host's load in each finished hour of the last 7 days
      parameters:
        - {$ref: "#/components/parameters/cluster"}
        - {$ref: "#/components/parameters/host"}
        - {$ref: "#/components/parameters/span"}
      responses:
        "200":
          description: Evenly spaced points, oldest first. Null where the host was off or not seen.
          content:
            application/json:
              schema:
                type: object
                required: [cluster, host, step_s, points]
                properties:
                  cluster: {type: string}
                  host: {type: string}
                  step_s: {type: number}
                  points:
                    type: array
                    items:
                      type: object
                      required: [time, cpu_used_share, cpu_used_share_peak, memory_used_share]
                      properties:
                        time: {$ref: "#/components/schemas/Time"}
                        cpu_used_share: {type: [number, "null"]}
                        cpu_used_share_peak: {type: [number, "null"]}
                        memory_used_share: {type: [number, "null"]}
        default: {$ref: "#/components/responses/Failure"}
  /v1/clusters/{cluster}/forecast:
    get:
      operationId: forecast
      summary: The latest load forecast, and earlier ones against what happened
      description: What is forecast is the most cpus in use during each step. Every figure is in cpus.
      parameters:
        - {$ref: "#/components/parameters/cluster"}
        - {$ref: "#/components/parameters/span"}
        - name: lead
          in: query
          description: How long before each past point its forecast was issued, from 1h to 24h
          schema: {type: string, default: 1h}
      responses:
        "200":
          description: The forecast
          content:
            application/json:
              schema:
                type: object
                required: [cluster, step_s, band_share, issued, model, note, cpus_on, ahead, lead_s, past, accuracy]
                properties:
                  cluster: {type: string}
                  step_s: {type: number}
                  band_share: {type: number, description: The share of outcomes that the band should hold}
                  issued: {type: [string, "null"], format: date-time}
                  model: {type: [string, "null"]}
                  note: {type: [string, "null"], description: "Why there is no current forecast, as a sentence"}
                  cpus_on: {type: [number, "null"], description: Of the hosts that are on now}
                  ahead:
                    description: Empty without a current forecast
                    type: array
                    items:
                      type: object
                      required: [time, lower, median, upper]
                      properties:
                        time: {$ref: "#/components/schemas/Time"}
                        lower: {type: number}
                        median: {type: number}
                        upper: {type: number}
                  lead_s: {type: number}
                  past:
                    description: The finished steps of the span, evenly spaced, oldest first
                    type: array
                    items:
                      type: object
                      required: [time, actual, lower, median, upper]
                      properties:
                        time: {$ref: "#/components/schemas/Time"}
                        actual: {type: [number, "null"]}
                        lower: {type: [number, "null"]}
                        median: {type: [number, "null"]}
                        upper: {type: [number, "null"]}
                  accuracy:
                    description: Of the past points that have both a forecast and an outcome. Null if none has.
                    type: [object, "null"]
                    required: [outcomes, error, error_share, band_held, no_change_error]
                    properties:
                      outcomes: {type: integer}
                      error: {type: number, description: The median's mean absolute error}
                      error_share: {type: [number, "null"], description: That error over the mean load}
                      band_held: {type: number, description: The share of outcomes within the band}
                      no_change_error:
                        type: number
                        description: The error of expecting the load to stay as it was when the forecast was issued
        default: {$ref: "#/components/responses/Failure"}
  /v1/clusters/{cluster}/predictions:
    get:
      operationId: predictions
      summary: How much longer each running VM is expected to last, the shortest first
      parameters:
        - {$ref: "#/components/parameters/cluster"}
        - {name: q, in: query, description: "Only VMs whose id, name, tenant or host holds this text", schema: {type: string}}
        - {name: offset, in: query, schema: {type: integer, minimum: 0, default: 0}}
        - {$ref: "#/components/parameters/limit"}
      responses:
        "200":
          description: The predictions. There are none until a lifetime model is adopted.
          content:
            application/json:
              schema:
                type: object
                required: [cluster, observed, model, note, matching, vms]
                properties:
                  cluster: {type: string}
                  observed: {$ref: "#/components/schemas/Time"}
                  model: {type: [integer, "null"], description: The id of the model in use}
                  note: {type: [string, "null"], description: "Why there are none, as a sentence"}
                  matching: {type: integer, description: Before the offset and the limit}
                  vms:
                    type: array
                    items:
                      type: object
                      required:
                        [id, name, host, tenant, age_s, remaining_s, outlasts_hour, outlasts_day, outlasts_week]
                      properties:
                        id: {type: string}
                        name: {type: string}
                        host: {type: string}
                        tenant: {type: [string, "null"]}
                        age_s: {type: [number, "null"]}
                        remaining_s:
                          type: [number, "null"]
                          description: The median. Null if the VM will more likely than not outlast what the model knows.
                        outlasts_hour: {type: number, description: The chance that it runs an hour from now}
                        outlasts_day: {type: number}
                        outlasts_week: {type: number}
        default: {$ref: "#/components/responses/Failure"}
  /v1/clusters/{cluster}/models:
    get:
      operationId: models
      summary: What Berth has learned, the newest first
      parameters: [{$ref: "#/components/parameters/cluster"}]
      responses:
        "200":
          description: The models
          content:
            application/json:
              schema:
                type: object
                required: [cluster, autonomy, kinds, models]
                properties:
                  cluster: {type: string}
                  autonomy: {$ref: "#/components/schemas/Autonomy"}
                  kinds:
                    type: array
                    items:
                      type: object
                      required: [kind, in_use, built_in, tried, note]
                      properties:
                        kind: {$ref: "#/components/schemas/ModelKind"}
                        in_use: {type: [integer, "null"], description: The id of the adopted model}
                        built_in: {type: string, description: What is used while none is adopted}
                        tried: {type: [string, "null"], format: date-time, description: The latest training}
                        note: {type: [string, "null"], description: "What came of it, as a sentence"}
                  models: {type: array, items: {$ref: "#/components/schemas/Model"}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/clusters/{cluster}/models/{id}/adopt:
    post:
      operationId: adoptModel
      summary: Put a model to use, in place of the adopted one of its kind
      description: A 409 if it is in use already, or lost its trial.
      parameters: [{$ref: "#/components/parameters/cluster"}, {$ref: "#/components/parameters/model"}]
      responses:
        "200": {description: The model, content: {application/json: {schema: {$ref: "#/components/schemas/Model"}}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/clusters/{cluster}/models/{id}/rollback:
    post:
      operationId: rollBackModel
      summary: Withdraw an adopted model, and go back to what it replaced
      description: A 409 unless it is in use. Only a person can adopt it again.
      parameters: [{$ref: "#/components/parameters/cluster"}, {$ref: "#/components/parameters/model"}]
      responses:
        "200": {description: The model, content: {application/json: {schema: {$ref: "#/components/schemas/Model"}}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/clusters/{cluster}/savings:
    get:
      operationId: savings
      summary: What switching hosts off has saved
      parameters: [{$ref: "#/components/parameters/cluster"}]
      responses:
        "200":
          description: The savings
          content:
            application/json:
              schema:
                type: object
                required: [cluster, method, price_per_kwh, currency, hosts_off, total, days]
                properties:
                  cluster: {type: string}
                  method: {type: string}
                  price_per_kwh: {type: [number, "null"]}
                  currency: {type: [string, "null"]}
                  hosts_off: {type: [integer, "null"], description: Those that Berth switched off and are off now}
                  total: {$ref: "#/components/schemas/Saving"}
                  days:
                    description: The days in UTC on which Berth watched, oldest first
                    type: array
                    items:
                      allOf: [{$ref: "#/components/schemas/Saving"}]
                      type: object
                      required: [day]
                      properties: {day: {type: string, format: date}}
        default: {$ref: "#/components/responses/Failure"}
components:
  parameters:
    span:
      name: span
      in: query
      description: How far back, such as 6h or 30d
      schema: {type: string, default: 1d}
    model: {name: id, in: path, required: true, schema: {type: integer}}
  schemas:
    SeriesPoint:
      description: Means over the step that begins at `time`, and two peaks
      type: object
      required: [time, cpus_used, cpus_used_peak, cpus_allocated, cpus_on, memory_used_gib, memory_used_gib_peak,
                 memory_allocated_gib, memory_on_gib, vms, hosts_on, hosts_off, watts]
      properties:
        time: {$ref: "#/components/schemas/Time"}
        cpus_used: {type: [number, "null"]}
        cpus_used_peak: {type: [number, "null"]}
        cpus_allocated: {type: [number, "null"]}
        cpus_on: {type: [number, "null"], description: Of the hosts that are on}
        memory_used_gib: {type: [number, "null"]}
        memory_used_gib_peak: {type: [number, "null"]}
        memory_allocated_gib: {type: [number, "null"]}
        memory_on_gib: {type: [number, "null"]}
        vms: {type: [number, "null"], description: Those that run}
        hosts_on: {type: [number, "null"]}
        hosts_off: {type: [number, "null"]}
        watts: {type: [number, "null"], description: "By the hosts' power curves, if each has one"}
    ModelKind: {enum: [lifetime, forecast, weights]}
    Model:
      type: object
      required: [id, kind, version, state, summary, trained, changed, decided_by, evidence]
      properties:
        id: {type: integer}
        kind: {$ref: "#/components/schemas/ModelKind"}
        version: {type: integer, description: Counted within its kind}
        state:
          description: >-
            waiting won its trial and awaits adoption; rejected did not win; retired was replaced by a later
            one. Any but an adopted or a rejected one can be adopted.
          enum: [waiting, adopted, rejected, retired, rolled_back]
        summary: {type: string, description: What it is}
        trained: {$ref: "#/components/schemas/Time"}
        changed: {$ref: "#/components/schemas/Time"}
        decided_by: {type: [string, "null"], description: "A token's name, or auto"}
        evidence:
          description: Its trial against the model then in use, on data that neither had learned from
          type: object
          required: [measure, challenger, champion, margin, cases, text]
          properties:
            measure: {type: string, description: The name of the loss. Less is better.}
            challenger: {type: number}
            champion: {type: number}
            margin: {type: number, description: By how much it had to win}
            cases: {type: integer}
            text: {type: string, description: The trial as a sentence}
    Saving:
      type: object
      required: [host_hours, kwh, estimated_kwh, money, host_hours_without_curve]
      properties:
        host_hours: {type: number}
        kwh: {type: number, description: Net of the extra draw of the hosts that stayed on}
        estimated_kwh: {type: number, description: The part of kwh that rests on estimated power curves}
        money: {type: [number, "null"], description: Null without a price}
        host_hours_without_curve: {type: number, description: The part of host_hours for which no energy is claimed}
