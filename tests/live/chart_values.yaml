# Uses most of the chart, with the rig's Prometheus.
image: {repository: berth}
tls: {secret: certificate}
secrets: [pve]
config:
  prometheus: {url: "http://127.0.0.1:19090"}
  serve: {scaling: auto, moves_per_day: 2000000, price_per_kwh: 0.3, names: [berth.example]}
  scale: {namespace: shop, every: 250ms, max_replicas: 30, reactive_target: 100%, startup: 1s, rollout_settle: 1s}
  services:
    cart: {workload: Deployment/cart, mode: write, query: 'sum(requests{app="cart"})', capacity: 10}
    feed: {workload: deploy/feed, mode: publish, query: 'sum(requests{app="cart"})', capacity: 10}
