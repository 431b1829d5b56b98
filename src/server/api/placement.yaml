paths:
  /v1/clusters/{cluster}/placements:
    post:
      operationId: place
      summary: Choose a host for a new VM, and hold its room
      description: >-
        The caller makes the VM. The room is held until a look shows a VM with this id or name, or until the
        first look that begins after the expiry. Until the expiry, the same request gets the same answer.
        503 means that the view is stale, that another replica owns the cluster, or that reservations from
        before a restart may still be live.
      parameters: [{$ref: "#/components/parameters/cluster"}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf: [{$ref: "#/components/schemas/NewVm"}]
              unevaluatedProperties: false
              properties:
                id: {type: string, maxLength: 255, description: "The VM's id or name. Without it, one is made up."}
                hold_s: {type: integer, minimum: 1, maximum: 600, default: 60}
      responses:
        "201":
          description: The host, whose room is held
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Placement"}]
                required: [reservation]
                properties:
                  reservation:
                    type: object
                    required: [id, expires]
                    properties: {id: {type: string}, expires: {$ref: "#/components/schemas/Time"}}
        "409": {$ref: "#/components/responses/NoHost"}
        default: {$ref: "#/components/responses/Failure"}
  /v1/clusters/{cluster}/placements/{reservation}:
    delete:
      operationId: releasePlacement
      summary: Free the room at once, for a VM that will not be made
      parameters:
        - {$ref: "#/components/parameters/cluster"}
        - {name: reservation, in: path, required: true, schema: {type: string}}
      responses:
        "200":
          description: It is released
          content:
            application/json:
              schema: {type: object, required: [released], properties: {released: {type: string}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/clusters/{cluster}/placement-advice:
    post:
      operationId: advisePlacement
      summary: The host that a placement would get now. Nothing is held, so a viewer may ask.
      parameters: [{$ref: "#/components/parameters/cluster"}]
      requestBody:
        required: true
        content:
          application/json:
            schema: {allOf: [{$ref: "#/components/schemas/NewVm"}], unevaluatedProperties: false}
      responses:
        "200": {description: The host, content: {application/json: {schema: {$ref: "#/components/schemas/Placement"}}}}
        "409": {$ref: "#/components/responses/NoHost"}
        default: {$ref: "#/components/responses/Failure"}
  /v1/clusters/{cluster}/capacity:
    get:
      operationId: capacity
      summary: How many more VMs fit, as `berth capacity --json` prints it
      description: >-
        Without a size, it counts VMs of the commonest one. On the replica that owns the cluster, reserved
        room counts as taken.
      parameters:
        - {$ref: "#/components/parameters/cluster"}
        - {name: cpus, in: query, schema: {type: number, minimum: 0.001}}
        - {name: memory_gib, in: query, schema: {type: number, minimum: 0.001}}
      responses:
        "200":
          description: The room
          content:
            application/json:
              schema:
                type: object
                required: [summary, size, more_vms, more_vms_keeping_spare, more_vms_on_sleeping_hosts, hosts, failover]
                properties:
                  summary: {type: string}
                  size: {type: object, required: [cpus, memory_gib, assumed]}
                  more_vms: {type: integer}
                  more_vms_keeping_spare: {type: integer}
                  more_vms_on_sleeping_hosts: {type: integer}
                  hosts: {type: array, items: {type: object, required: [id, more_vms, limit]}}
                  failover: {type: object, required: [wanted, survivable]}
        default: {$ref: "#/components/responses/Failure"}
components:
  responses:
    NoHost:
      description: No host can take it, and why. Only the error is given if the id is taken.
      content:
        application/json:
          schema:
            type: object
            required: [error]
            properties:
              error: {type: string}
              remedy: {type: string}
              ruled_out:
                type: array
                items:
                  type: object
                  required: [constraint, detail, hosts, text]
                  properties:
                    constraint: {type: string}
                    detail: {type: [string, "null"]}
                    hosts: {type: integer}
                    text: {type: string}
  schemas:
    NewVm:
      description: The keys up to tenant are those of a snapshot's VM
      type: object
      required: [cpus, memory_gib]
      properties:
        cpus: {type: number, exclusiveMinimum: 0}
        memory_gib: {type: number, exclusiveMinimum: 0}
        requires: {type: array, maxItems: 32, items: {type: string}, description: Tags that its host must have}
        numa_cells: {type: integer}
        hugepages: {type: string, description: "A page size, such as 1G"}
        dedicated_cpus: {type: boolean}
        devices: {type: object, additionalProperties: {type: integer}}
        tenant: {type: string, description: Its VMs are spread over hosts where there is a choice}
        rules: {type: array, maxItems: 32, items: {type: string}, description: The ids of rules that it joins}
        hosts: {type: array, minItems: 1, maxItems: 10000, items: {type: string}, description: Choose among these}
        use_spare: {type: boolean, default: false, description: Take the room for host failures if no other is left}
    Placement:
      type: object
      required: [host, reason, keeps_spare]
      properties:
        host: {type: string}
        reason: {type: string}
        keeps_spare: {type: boolean, description: False if it takes room for host failures}
