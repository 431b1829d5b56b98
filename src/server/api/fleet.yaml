paths:
  /v1/clusters/{cluster}/fleet:
    get:
      operationId: fleet
      summary: The hosts in order of id, with their VMs, as last seen
      parameters:
        - {$ref: "#/components/parameters/cluster"}
        - name: q
          in: query
          description: >-
            Only hosts whose id, rack or tag holds this text in any case, or with a VM whose id, name or
            tenant does
          schema: {type: string}
        - {name: offset, in: query, schema: {type: integer, minimum: 0, default: 0}}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 100000, default: 100}}
        - name: vms
          in: query
          description: false leaves out the lists of VMs. With them, the limit is at most 1,000.
          schema: {type: boolean, default: true}
      responses:
        "200":
          description: The hosts
          content:
            application/json:
              schema:
                type: object
                required: [cluster, observed, hot_cpu, warnings, matching, hosts]
                properties:
                  cluster: {type: string}
                  observed: {$ref: "#/components/schemas/Time"}
                  hot_cpu: {type: number, description: A host that uses more of its cpus is hot}
                  warnings: {type: array, items: {type: string}}
                  matching: {type: integer, description: Before the offset and the limit}
                  hosts: {type: array, items: {$ref: "#/components/schemas/Host"}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/clusters/{cluster}/hosts/{host}:
    get:
      operationId: host
      summary: One host with its VMs
      parameters: [{$ref: "#/components/parameters/cluster"}, {$ref: "#/components/parameters/host"}]
      responses:
        "200": {description: The host, content: {application/json: {schema: {$ref: "#/components/schemas/Host"}}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/clusters/{cluster}/vms/{vm}:
    get:
      operationId: explain
      summary: Why a VM is where it is, as `berth explain --json` prints it
      parameters:
        - {$ref: "#/components/parameters/cluster"}
        - {name: vm, in: path, required: true, schema: {type: string}}
      responses:
        "200":
          description: The explanation
          content:
            application/json:
              schema:
                type: object
                required: [vm, summary, facts, current, alternatives, planned]
                properties:
                  vm: {type: string}
                  summary: {type: string}
                  facts: {type: array, items: {type: string}}
                  current: {type: object}
                  alternatives: {type: object}
                  planned: {type: array}
        default: {$ref: "#/components/responses/Failure"}
  /v1/clusters/{cluster}/snapshot:
    get:
      operationId: snapshot
      summary: The latest look, as a file that `berth plan` reads
      parameters: [{$ref: "#/components/parameters/cluster"}]
      responses:
        "200":
          description: The snapshot
          content: {application/json: {schema: {type: object, required: [hosts, vms]}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/clusters/{cluster}/history:
    get:
      operationId: history
      summary: What Berth has done, oldest first, as `berth history --json` prints it
      parameters:
        - {$ref: "#/components/parameters/cluster"}
        - {$ref: "#/components/parameters/limit"}
        - {name: subject, in: query, description: Only what concerns this VM or host, schema: {type: string}}
      responses:
        "200":
          description: The history
          content:
            application/json:
              schema:
                type: object
                required: [cluster, plans, other_actions, visits]
                properties:
                  cluster: {type: string}
                  plans: {type: array, items: {$ref: "#/components/schemas/Run"}}
                  other_actions: {type: array, items: {type: object}}
                  visits: {type: array, items: {type: object}}
        default: {$ref: "#/components/responses/Failure"}
components:
  parameters:
    host: {name: host, in: path, required: true, schema: {type: string}}
  schemas:
    HostFigures:
      type: object
      required: [state, vms, cpus_allocated_share, memory_allocated_share, cpu_used_share, memory_used_share]
      properties:
        state: {type: string, description: "on, off, booting, maintenance, failed or shutting down"}
        vms: {type: integer, description: Those that hold room}
        cpus_allocated_share: {type: number}
        memory_allocated_share: {type: number}
        cpu_used_share: {type: [number, "null"]}
        memory_used_share: {type: [number, "null"]}
    Host:
      allOf: [{$ref: "#/components/schemas/HostFigures"}]
      type: object
      required: [id, rack, cpus, memory_gib, degraded]
      properties:
        id: {type: string}
        rack: {type: [string, "null"]}
        cpus: {type: number}
        memory_gib: {type: number}
        degraded: {type: [string, "null"]}
        guests:
          type: array
          items:
            type: object
            required: [id, name, state, cpus, memory_gib, cpus_used, tenant, moving, movable, matches]
            properties:
              id: {type: string}
              name: {type: string}
              state: {enum: [running, paused, stopped, template]}
              cpus: {type: number}
              memory_gib: {type: number}
              cpus_used: {type: [number, "null"]}
              tenant: {type: [string, "null"]}
              moving: {type: boolean}
              movable: {type: boolean}
              matches: {type: boolean, description: It holds the text of q}
