# kubectl create secret generic transformd --from-literal=token=...
# kubectl apply -k deploy/kubernetes
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [deployment.yaml, service.yaml, autoscaler.yaml]
images:
  - name: transformd
    newName: registry.example.com/transformd # where you pushed the image
    newTag: 0.1.0
