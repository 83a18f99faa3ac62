apiVersion: v2
name: pinhole
description: Gives workloads only the Secret keys that they were granted, and limits NodeClaims
type: application
version: 0.3.0
appVersion: 0.3.0
# The webhooks' matchConditions are stable from 1.30.
kubeVersion: ">=1.30.0-0"
keywords: [admission, secrets, quota]
