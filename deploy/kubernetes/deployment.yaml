apiVersion: apps/v1
kind: Deployment
metadata:
  name: transformd
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: transformd
  strategy:
    rollingUpdate:
      maxUnavailable: 0
  template:
    metadata:
      labels:
        app.kubernetes.io/name: transformd
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8000"
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false # they would set TRANSFORMD_PORT to the Service's URL
      terminationGracePeriodSeconds: 75
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: transformd
          image: transformd
          ports:
            - name: http
              containerPort: 8000
          env:
            - name: TRANSFORMD_TOKEN
              valueFrom:
                secretKeyRef:
                  name: transformd
                  key: token
            - name: TRANSFORMD_WORKERS # with no CPU limit, the default counts the node's cores
              value: "2"
          resources:
            requests:
              cpu: "2"
              memory: 1Gi
            limits:
              memory: 6Gi
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          lifecycle:
            preStop: # keep answering until the Service has dropped this pod
              exec:
                command: [sleep, "5"]
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: tmp # for mlir-opt's input and output
              mountPath: /tmp
      volumes:
        - name: tmp
          emptyDir:
            sizeLimit: 2Gi
