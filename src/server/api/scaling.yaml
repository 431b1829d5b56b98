paths:
  /v1/services:
    get:
      operationId: services
      summary: The scaled services in order of name, each as of its latest round
      responses:
        "200":
          description: The services
          content:
            application/json:
              schema:
                type: object
                required: [autonomy, services]
                properties:
                  autonomy:
                    description: Null without services
                    anyOf: [{$ref: "#/components/schemas/Autonomy"}, {type: "null"}]
                  services:
                    description: Empty while scaling is off
                    type: array
                    items: {$ref: "#/components/schemas/Service"}
        default: {$ref: "#/components/responses/Failure"}
  /v1/services/{service}:
    get:
      operationId: service
      summary: One service, with its last day
      parameters: [{name: service, in: path, required: true, schema: {type: string}}]
      responses:
        "200":
          description: The service
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Service"}]
                required: [history]
                properties:
                  history:
                    description: At most 288 rounds, one for every five minutes in which Berth ran. The oldest first.
                    type: array
                    items:
                      type: object
                      required: [time, load, forecast, replicas, wanted]
                      properties:
                        time: {$ref: "#/components/schemas/Time"}
                        load: {type: [number, "null"]}
                        forecast: {type: [number, "null"]}
                        replicas: {type: [integer, "null"]}
                        wanted: {type: [integer, "null"]}
        default: {$ref: "#/components/responses/Failure"}
components:
  schemas:
    ServiceMode: {enum: [recommend, publish, write]}
    Service:
      type: object
      required:
        [name, workload, mode, policy, capacity, time, replicas, ready, load, wanted, forecast, basis, reason,
         action, problems, plan]
      properties:
        name: {type: string}
        workload: {type: [string, "null"], description: "As in: Deployment shop/web"}
        mode: {$ref: "#/components/schemas/ServiceMode"}
        policy: {type: string}
        capacity: {type: number, description: How much of the load one replica serves}
        time:
          description: Of the round. One that changes nothing but the load is stored only once a minute.
          $ref: "#/components/schemas/Time"
        replicas: {type: [integer, "null"], description: "The workload's count, before any write of that round"}
        ready: {type: [integer, "null"]}
        load: {type: [number, "null"]}
        wanted: {type: [integer, "null"], description: The decision. Null if nothing could be decided.}
        forecast: {type: [number, "null"], description: "An upper one, until a replica added now would serve"}
        basis: {enum: [predictive, reactive, holding, null]}
        reason: {type: [string, "null"], description: One sentence}
        action:
          description: With `held`, a pause or a missing approval keeps the decision from taking effect
          enum: [none, recommended, published, kept, written, held]
        problems: {type: array, items: {type: string}}
        plan: {type: [integer, "null"], description: The id of its open plan}
    ScaleChange:
      description: The detail of a plan of kind scale, whose approval allows the count `to`
      type: object
      required: [service, workload, mode, from, to, load, forecast, basis, reason]
      properties:
        service: {type: string}
        workload: {type: string}
        mode: {$ref: "#/components/schemas/ServiceMode"}
        from: {type: integer}
        to: {type: integer}
        load: {type: [number, "null"]}
        forecast: {type: [number, "null"]}
        basis: {enum: [predictive, reactive, holding]}
        reason: {type: string}
