paths:
  /v1/plans:
    get:
      operationId: plans
      summary: Plans of every kind, the newest first
      parameters:
        - {name: cluster, in: query, schema: {type: string}}
        - {name: open, in: query, description: "Only pending, approved and running ones", schema: {type: boolean}}
        - {$ref: "#/components/parameters/limit"}
      responses:
        "200":
          description: The plans
          content:
            application/json:
              schema:
                type: object
                required: [plans]
                properties: {plans: {type: array, items: {$ref: "#/components/schemas/Plan"}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/plans/{id}:
    get:
      operationId: plan
      summary: One plan, with its actions, reasons and progress
      parameters: [{$ref: "#/components/parameters/id"}]
      responses:
        "200": {$ref: "#/components/responses/WholePlan"}
        default: {$ref: "#/components/responses/Failure"}
  /v1/plans/{id}/approve:
    post:
      operationId: approve
      summary: Approve a pending plan
      description: >-
        The approval is stored before the reply. The plan is checked against the cluster again before it
        starts, and before each action. While the service is paused it waits.
      parameters: [{$ref: "#/components/parameters/id"}]
      responses:
        "200": {$ref: "#/components/responses/WholePlan"}
        default: {$ref: "#/components/responses/Failure"}
  /v1/plans/{id}/dismiss:
    post:
      operationId: dismiss
      summary: Turn a plan down, or start no more of a running one
      description: The same actions are not proposed again for a day.
      parameters: [{$ref: "#/components/parameters/id"}]
      responses:
        "200": {$ref: "#/components/responses/WholePlan"}
        default: {$ref: "#/components/responses/Failure"}
  /v1/clusters/{cluster}/hosts/{host}/drain:
    parameters: [{$ref: "#/components/parameters/cluster"}, {$ref: "#/components/parameters/host"}]
    get:
      operationId: whatIfDrained
      summary: What draining the host would take. Nothing is stored or changed.
      responses:
        "200": {description: The moves, content: {application/json: {schema: {$ref: "#/components/schemas/Moves"}}}}
        default: {$ref: "#/components/responses/Failure"}
    post:
      operationId: drain
      summary: Propose to drain the host. The plan is pending until it is approved.
      responses:
        "201": {$ref: "#/components/responses/WholePlan"}
        default: {$ref: "#/components/responses/Failure"}
  /v1/clusters/{cluster}/hosts/{host}/open:
    post:
      operationId: open
      summary: Let VMs onto a host that Berth closed. The plan is born approved.
      parameters: [{$ref: "#/components/parameters/cluster"}, {$ref: "#/components/parameters/host"}]
      responses:
        "202": {$ref: "#/components/responses/WholePlan"}
        default: {$ref: "#/components/responses/Failure"}
components:
  parameters:
    id: {name: id, in: path, required: true, schema: {type: integer}}
  responses:
    WholePlan:
      description: The plan
      content:
        application/json:
          schema:
            allOf: [{$ref: "#/components/schemas/Plan"}]
            required: [detail, progress]
            properties:
              detail:
                description: >-
                  Moves for the kinds moves, power and drain, and an object of its own for upgrade and
                  scale. Null for open, and for an old plan.
                type: [object, "null"]
              progress:
                description: Null until the journal has it
                anyOf: [{$ref: "#/components/schemas/Run"}, {type: "null"}]
  schemas:
    Plan:
      type: object
      required: [id, cluster, kind, subject, state, summary, created, created_by, changed, decided_by, outcome,
                 history_number]
      properties:
        id: {type: integer}
        cluster: {type: [string, "null"], description: Null for a service}
        kind: {enum: [moves, power, drain, open, upgrade, scale]}
        subject: {type: [string, "null"], description: The host or the service}
        state: {enum: [pending, approved, running, done, failed, dismissed, superseded]}
        summary: {type: string}
        created: {$ref: "#/components/schemas/Time"}
        created_by: {type: string}
        changed: {$ref: "#/components/schemas/Time"}
        decided_by: {type: [string, "null"]}
        outcome: {type: [string, "null"], description: "Why it ended as it did, or what it waits for"}
        history_number:
          description: What `berth history` calls it. Null until it has begun, and for open, upgrade and scale.
          type: [integer, "null"]
    Moves:
      description: What `berth plan --json` prints, with only the hosts that change
      type: object
      required: [summary, warnings, estimate_s, actions, blockers, notes, failover, costs, hosts]
      properties:
        summary: {type: string}
        warnings: {type: array, items: {type: string}}
        notes: {type: array, items: {type: string}}
        estimate_s: {type: number}
        power:
          type: [object, "null"]
          properties: {watts_saved: {type: number}, estimated: {type: boolean}}
        actions: {type: array, items: {$ref: "#/components/schemas/Action"}}
        blockers:
          type: array
          items:
            type: object
            required: [subject, reason, remedy]
            properties: {subject: {type: string}, reason: {type: string}, remedy: {type: string}}
        failover:
          type: object
          required: [wanted, survivable]
          properties: {wanted: {type: integer}, survivable: {type: integer}}
        costs:
          type: array
          items:
            type: object
            required: [term, before, after]
            properties: {term: {type: string}, before: {type: number}, after: {type: number}}
        hosts:
          type: array
          items:
            type: object
            required: [id, before, after]
            properties:
              id: {type: string}
              before: {$ref: "#/components/schemas/HostFigures"}
              after: {$ref: "#/components/schemas/HostFigures"}
    Action:
      description: A migration has vm, from and to. The others have host.
      type: object
      required: [id, type, reason]
      properties:
        id: {type: integer}
        type: {enum: [migrate, power_on, power_off, close]}
        vm: {type: string}
        vm_name: {type: string, description: Where people know it by another name than its id}
        from: {type: string}
        to: {type: string}
        host: {type: string}
        reason: {type: string}
    Run:
      description: A plan as the journal has it
      type: object
      required: [plan, actions]
      properties:
        plan: {type: integer, description: Its number in the cluster's journal}
        actions:
          type: array
          items:
            allOf: [{$ref: "#/components/schemas/Action"}]
            required: [state]
            properties:
              state: {enum: [waiting, running, unknown, succeeded, failed, skipped]}
