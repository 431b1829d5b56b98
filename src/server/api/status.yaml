# The files of this folder are merged into /v1/openapi.json.
openapi: 3.1.0
info:
  title: Berth
  version: "1"
  description: >-
    Times are ISO 8601 in UTC, durations are seconds, shares are fractions, and unknown is null.
    Later releases may add keys to a reply. Every change needs an operator's token. Reading needs a
    viewer's or an operator's, unless the service listens only on loopback.
security:
  - token: []
paths:
  /healthz:
    get:
      operationId: health
      summary: Whether the process answers
      security: []
      responses:
        "200": {description: It does, content: {text/plain: {schema: {type: string}}}}
  /readyz:
    get:
      operationId: readiness
      summary: Whether the records can be read, and a look at every cluster has been tried
      security: []
      responses:
        "200": {description: Ready, content: {text/plain: {schema: {type: string}}}}
        "503": {description: Not ready, content: {text/plain: {schema: {type: string}}}}
  /metrics:
    get:
      operationId: metrics
      summary: Gauges and counters for Prometheus
      responses:
        "200": {description: Prometheus's text format, content: {text/plain: {schema: {type: string}}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/openapi.json:
    get:
      operationId: openapi
      summary: This document
      responses:
        "200": {description: OpenAPI 3.1, content: {application/json: {schema: {type: object}}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/status:
    get:
      operationId: status
      summary: The service, its clusters, and what the caller may do
      responses:
        "200": {description: The status, content: {application/json: {schema: {$ref: "#/components/schemas/Status"}}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/pause:
    put:
      operationId: pause
      summary: Pause or resume every action of every replica
      description: Nothing more is started. What is under way is seen through, and watching goes on.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [paused]
              additionalProperties: false
              properties: {paused: {type: boolean}, reason: {type: string, maxLength: 500}}
      responses:
        "200":
          description: It is stored
          content:
            application/json:
              schema:
                type: object
                required: [paused]
                properties: {paused: {$ref: "#/components/schemas/Pause"}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/alerts:
    get:
      operationId: alerts
      summary: What needs attention now, the worst first
      responses:
        "200":
          description: The alerts
          content:
            application/json:
              schema:
                type: object
                required: [alerts]
                properties: {alerts: {type: array, items: {$ref: "#/components/schemas/Alert"}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/audit:
    get:
      operationId: audit
      summary: Who decided what, the newest first
      parameters:
        - {$ref: "#/components/parameters/limit"}
        - {name: before, in: query, description: Only entries with a lower number, schema: {type: integer}}
      responses:
        "200":
          description: The entries
          content:
            application/json:
              schema:
                type: object
                required: [entries]
                properties:
                  entries:
                    type: array
                    items:
                      type: object
                      required: [number, time, who, deed, cluster, detail]
                      properties:
                        number: {type: integer}
                        time: {$ref: "#/components/schemas/Time"}
                        who: {type: string, description: "A token's name, or auto"}
                        deed: {type: string}
                        cluster: {type: [string, "null"]}
                        detail: {type: string}
        default: {$ref: "#/components/responses/Failure"}
components:
  securitySchemes:
    token: {type: http, scheme: bearer}
  parameters:
    cluster: {name: cluster, in: path, required: true, schema: {type: string}}
    limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
  responses:
    Failure:
      description: >-
        400 bad input, 401 no valid token, 403 not allowed, 404 no such thing, 409 not possible now,
        413 too large, 429 too many requests, 502 a platform failed, 503 no records or no view yet
      content:
        application/json:
          schema: {type: object, required: [error], properties: {error: {type: string}}}
  schemas:
    Time: {type: string, format: date-time}
    Autonomy: {enum: ["off", advise, auto]}
    Pause:
      description: Null unless paused
      type: [object, "null"]
      required: [by, since, reason]
      properties:
        by: {type: string}
        since: {$ref: "#/components/schemas/Time"}
        reason: {type: string}
    Alert:
      type: object
      required: [cluster, kind, subject, severity, text, since]
      properties:
        cluster: {type: [string, "null"], description: Null for the services}
        kind: {type: string, description: "Those about a host begin with host_"}
        subject: {type: string, description: "The id of a host, rule, service or plan, or empty"}
        severity: {enum: [info, warning, critical]}
        text: {type: string}
        since: {$ref: "#/components/schemas/Time"}
    Status:
      type: object
      required: [version, time, demo, speed, replica, caller, paused, records_problem, clusters, scaling]
      properties:
        version: {type: string}
        time: {$ref: "#/components/schemas/Time"}
        demo: {type: boolean, description: Everything is simulated}
        speed: {type: number, description: How much faster than the real one the clock runs}
        replica: {type: string}
        caller:
          type: object
          required: [name, role]
          properties: {name: {type: [string, "null"]}, role: {enum: [viewer, operator]}}
        paused: {$ref: "#/components/schemas/Pause"}
        records_problem: {type: [string, "null"], description: Why the records cannot be used. Nothing acts meanwhile.}
        scaling:
          description: Null without services
          anyOf: [{$ref: "#/components/schemas/Autonomy"}, {type: "null"}]
        clusters:
          type: array
          items:
            type: object
            required: [name, platform, owned, observed, every_s, problem, autonomy, hosts, hosts_on, vms, pending_plans]
            properties:
              name: {type: string}
              platform: {type: string}
              owned: {type: boolean, description: This replica is the one that acts on it}
              observed: {type: [string, "null"], format: date-time}
              every_s: {type: number}
              problem: {type: [string, "null"], description: Why the latest look failed}
              autonomy:
                type: object
                required: [moves, power, upgrades, learning]
                additionalProperties: {$ref: "#/components/schemas/Autonomy"}
              hosts: {type: [integer, "null"]}
              hosts_on: {type: [integer, "null"]}
              vms: {type: [integer, "null"]}
              pending_plans: {type: [integer, "null"]}
