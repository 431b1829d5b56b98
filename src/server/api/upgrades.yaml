paths:
  /v1/clusters/{cluster}/upgrades:
    get:
      operationId: upgrades
      summary: The upgrade calendar, and how far the campaign has come
      parameters: [{$ref: "#/components/parameters/cluster"}]
      responses:
        "200": {$ref: "#/components/responses/Upgrades"}
        default: {$ref: "#/components/responses/Failure"}
  /v1/clusters/{cluster}/upgrades/resume:
    post:
      operationId: resumeUpgrades
      summary: Let a halted campaign go on, and begin the count of failures again
      description: >-
        Hosts in repair stay so. It is 409 if the campaign is not halted, and while Berth is acting on the
        cluster.
      parameters: [{$ref: "#/components/parameters/cluster"}]
      responses:
        "200": {$ref: "#/components/responses/Upgrades"}
        default: {$ref: "#/components/responses/Failure"}
components:
  responses:
    Upgrades:
      description: The campaign
      content:
        application/json:
          schema:
            type: object
            required: [cluster, autonomy, problem, calendar, plan, halted, failures, in_repair, done, visits]
            properties:
              cluster: {type: string}
              autonomy: {$ref: "#/components/schemas/Autonomy"}
              problem: {type: [string, "null"], description: Why no calendar can be drawn up}
              calendar:
                description: Null where upgrades are off or not configured, before the first look, and with a problem
                anyOf: [{$ref: "#/components/schemas/UpgradeCalendar"}, {type: "null"}]
              plan: {type: [integer, "null"], description: The id of the open plan of kind upgrade}
              halted: {type: [string, "null"], description: Why no visit may begin until an operator resumes}
              failures: {type: integer, description: Those that count towards a halt}
              in_repair: {type: array, items: {type: string}, description: Ids of hosts}
              done: {type: string, description: "All visits so far, as in: 3 upgrades done on 2 hosts"}
              visits:
                description: The latest 50, and any older one that is under way or in repair. The oldest first.
                type: array
                items: {$ref: "#/components/schemas/Visit"}
  schemas:
    UpgradeCalendar:
      type: object
      required: [created, time_zone, summary, totals, windows, blockers, notes]
      properties:
        created: {$ref: "#/components/schemas/Time"}
        time_zone: {type: string, description: The zone in which the windows are configured}
        summary: {type: string}
        totals:
          type: object
          required: [windows, hosts, upgrades, migrations, done, left]
          properties:
            windows: {type: integer, description: "Those with visits, also beyond the ones listed"}
            hosts: {type: integer}
            upgrades: {type: integer, description: Scheduled}
            migrations: {type: integer}
            done: {type: integer, description: Listed upgrades that are done}
            left: {type: integer, description: Those that fit no window or are blocked}
        windows:
          description: The next 14, counting one that is open, each with its first 100 visits
          type: array
          items:
            allOf: [{$ref: "#/components/schemas/UpgradeWindow"}]
            required: [visit_count]
            properties: {visit_count: {type: integer, description: With those that are not listed}}
        blockers:
          description: The first 100
          type: array
          items:
            type: object
            required: [subject, reason, remedy]
            properties: {subject: {type: string}, reason: {type: string}, remedy: {type: string}}
        notes: {type: array, items: {type: string}}
    UpgradeWindow:
      description: Also the detail of a plan of kind upgrade, whose approval allows just these upgrades in this window
      type: object
      required: [begin, end, visits]
      properties:
        begin: {$ref: "#/components/schemas/Time"}
        end: {$ref: "#/components/schemas/Time"}
        visits: {type: array, items: {$ref: "#/components/schemas/PlannedVisit"}}
    PlannedVisit:
      description: One host's turn, as `berth upgrade plan --json` prints it. Times and migrations are forecasts.
      type: object
      required:
        [host, start, end, latest_end, drain_s, work_s, finish_s, reboots, canary, asleep, reason, upgrades,
         migrations, woken_hosts, awaited_vms, outages]
      properties:
        host: {type: string}
        start: {$ref: "#/components/schemas/Time"}
        end: {$ref: "#/components/schemas/Time"}
        latest_end: {$ref: "#/components/schemas/Time"}
        drain_s: {type: number}
        work_s: {type: number}
        finish_s: {type: number}
        reboots: {type: boolean}
        canary: {type: boolean}
        asleep: {type: boolean, description: "It is switched on for the visit, and off after"}
        reason: {type: string, description: "For its place in the order, as in: is empty"}
        upgrades:
          type: array
          items:
            type: object
            required: [host, type, version, predicted_s]
            properties:
              host: {type: string}
              type: {type: string}
              version: {type: string}
              predicted_s: {type: number}
              caveat: {type: string}
        migrations:
          type: array
          items:
            type: object
            required: [vm, from, to]
            properties: {vm: {type: string}, from: {type: string}, to: {type: string}}
        woken_hosts: {type: array, items: {type: string}}
        awaited_vms: {type: array, items: {type: string}}
        outages:
          description: VMs that will be down
          type: array
          items:
            type: object
            required: [vm, maintenance, to, downtime_s]
            properties:
              vm: {type: string}
              maintenance: {enum: [stop-and-start, cold-migrate]}
              to: {type: [string, "null"]}
              downtime_s: {type: number}
    Visit:
      description: A visit as the journal has it
      type: object
      required: [visit, host, by, reason, started, ended, stage, outcome, detail, in_repair, holds, upgrades, outages]
      properties:
        visit: {type: integer}
        host: {type: string}
        by: {type: string, description: Who approved it}
        reason: {type: string}
        started: {$ref: "#/components/schemas/Time"}
        ended: {type: [string, "null"], format: date-time}
        stage:
          enum: [waking, admitting, draining, holding, stopping, upgrading, rebooting, checking, restoring,
                 soaking, sleeping, ended]
        outcome: {enum: [open, upgraded, cancelled, failed]}
        detail: {type: string}
        in_repair: {type: boolean}
        holds: {type: array, items: {type: string}}
        upgrades:
          type: array
          items:
            type: object
            required: [type, version, canary, state, detail, marker, started, duration_s]
            properties:
              type: {type: string}
              version: {type: string}
              canary: {type: boolean}
              state: {enum: [waiting, starting, running, ran, done, failed, cancelled, undone]}
              detail: {type: string}
              marker: {type: string}
              started: {type: [string, "null"], format: date-time}
              duration_s: {type: [number, "null"]}
        outages:
          type: array
          items:
            type: object
            required: [vm, to, state]
            properties:
              vm: {type: string}
              to: {type: [string, "null"]}
              state: {enum: [planned, stopping, moving, stopped, returning, over]}
