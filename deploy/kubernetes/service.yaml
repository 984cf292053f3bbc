apiVersion: v1
kind: Service
metadata:
  name: transformd
spec:
  selector:
    app.kubernetes.io/name: transformd
  ports:
    - name: http
      port: 80
      targetPort: http
