apiVersion: v2
name: "starter"
description: A web application with a migration hook and a test
type: application
# Raise this whenever the chart changes.
version: 0.1.0
# The version of the application, and the image's tag unless values.yaml sets one.
appVersion: "0.1.0"
