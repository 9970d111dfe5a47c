# For Kubernetes 1.30 or later. Push the image of the Dockerfile and name it below. Then:
#   kubectl create secret generic treecolor --from-file=tokens --from-file=tls.crt --from-file=tls.key
#   kubectl apply -f kubernetes.yaml
# Clients in the namespace connect to treecolor:50051, so the certificate must name "treecolor".
apiVersion: apps/v1
kind: Deployment
metadata:
  name: treecolor
spec:
  replicas: 3
  # An old pod goes only once clients have had time to find the new one: cluster DNS may cache for
  # 30 s, and clients look a name up again every 10 to 30 s.
  minReadySeconds: 60
  selector:
    matchLabels: {app: treecolor}
  strategy:
    rollingUpdate: {maxUnavailable: 0}
  template:
    metadata:
      labels: {app: treecolor}
    spec:
      # Longer than the preStop sleep and --drain-timeout together.
      terminationGracePeriodSeconds: 50
      automountServiceAccountToken: false
      # The Service would otherwise put TREECOLOR_* variables of its own into the environment.
      enableServiceLinks: false
      containers:
        - name: treecolor
          # Without a tag, the image would be pulled at every start.
          image: treecolor:0.4.0
          args:
            - --token-file=/etc/treecolor/tokens
            - --tls-cert=/etc/treecolor/tls.crt
            - --tls-key=/etc/treecolor/tls.key
            - --metrics-listen=0.0.0.0:9090
            - --log-format=json
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: metrics, containerPort: 9090}
          lifecycle:
            # The pod keeps serving until its address has left the Service and the DNS caches.
            preStop:
              sleep: {seconds: 35}
          # Kubernetes' gRPC probes speak no TLS. These work with or without it.
          readinessProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 2
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            # The server keeps within this limit by itself. Its budget is then 448 MiB.
            limits: {memory: 1Gi}
            requests: {cpu: 250m, memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            readOnlyRootFilesystem: true
            runAsNonRoot: true
            seccompProfile: {type: RuntimeDefault}
          # With no subPath, a changed secret reaches the running server.
          volumeMounts:
            - {name: secrets, mountPath: /etc/treecolor, readOnly: true}
      volumes:
        - name: secrets
          secret: {secretName: treecolor}
---
apiVersion: v1
kind: Service
metadata:
  name: treecolor
spec:
  # Headless: the name resolves to every ready pod, and the SDK spreads its games over them.
  clusterIP: None
  selector: {app: treecolor}
  ports:
    - {name: grpc, port: 50051, appProtocol: grpc}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: treecolor
spec:
  # Draining a node evicts one replica at a time.
  maxUnavailable: 1
  selector:
    matchLabels: {app: treecolor}
