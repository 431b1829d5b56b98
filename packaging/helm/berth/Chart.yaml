apiVersion: v2
name: berth
description: A predictive resource manager for VM fleets and Kubernetes services
version: 0.1.0
appVersion: 0.1.0
