operation: install
objects:
  v1 ConfigMap a: {with: {hookrun/needs: Service/b}}
  v1 Service b: {with: {hookrun/needs: ConfigMap/a}}
