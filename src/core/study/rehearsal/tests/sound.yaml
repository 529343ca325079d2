name: A sound domain
domain:
  clusters: [{ name: c1, dataSourceForAutomaticMigration: leases }]
  servers:
    - { name: ms1, cluster: c1, failureAction: force-shutdown }
    - { name: ms2, cluster: c1, failureAction: force-shutdown }
    - { name: ms3, cluster: c1, failureAction: force-shutdown }
    - { name: far }
  stores: [{ name: disk, target: c1, migrationPolicy: Always, directory: /shared/disk }]
  jmsServers: [{ name: jms, target: c1, store: disk }, { name: farJms, target: far }]
  safAgents: [{ name: agent, target: c1, store: disk }]
  modules:
    - name: shop
      targets: [c1]
      connectionFactories: [{ name: spread, jndiName: spread, serverAffinityEnabled: false }]
      templates: [{ name: usual }]
      quotas: [{ name: room, messagesMaximum: 1000 }]
      distributedQueues:
        - { name: orders, jndiName: orders, template: usual }
        - { name: jobs, jndiName: jobs, forwardDelay: 5, quota: room }
      distributedTopics: [{ name: news, jndiName: news, forwardingPolicy: Partitioned }]
      safRemoteContexts: [{ name: wire, remote: far }]
      safImportedDestinations: [{ name: group, safRemoteContext: wire }]
      safQueues: [{ name: outbox, importedDestinations: group, remoteJNDIName: bills, localJNDIName: outbox }]
    - name: office
      targets: [far]
      subdeployments: [{ name: there, targets: [farJms] }]
      queues: [{ name: bills, jndiName: bills, subdeployment: there }]
clients:
  producers:
    - { name: buyer, factory: spread, server: c1, destination: orders, count: 9, everyMs: 900 }
    - { name: planner, factory: spread, server: c1, destination: jobs, count: 9, everyMs: 900 }
    - { name: editor, factory: spread, server: c1, destination: news, count: 9, everyMs: 900 }
    - { name: clerk, factory: spread, server: c1, destination: outbox, count: 9, everyMs: 900 }
  consumers:
    - { name: worker, server: c1, destination: jobs, instances: 3, workMs: 500, receiveWith: Receive, acknowledgeMode: Transacted }
    - { name: bookkeeper, server: far, destination: bills, workMs: 1 }
  mdbs:
    - { name: packer, targets: [c1], destination: orders, workMs: 1, maxThreads: 1 }
    - name: reader
      targets: [c1]
      destination: news
      workMs: 300
      maxThreads: 1
      subscriptionDurability: Durable
      topicMessagesDistributionMode: One-Copy-Per-Application
