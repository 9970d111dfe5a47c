# Push the image of the Dockerfile and name it below. Then:
#   kubectl create secret generic treecolor --from-file=tokens
#   kubectl apply -f kubernetes.yaml
# Clients in the namespace connect to treecolor:50051.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: treecolor
spec:
  replicas: 3
  selector:
    matchLabels: {app: treecolor}
  strategy:
    rollingUpdate: {maxUnavailable: 0}
  template:
    metadata:
      labels: {app: treecolor}
    spec:
      # Longer than --drain-timeout.
      terminationGracePeriodSeconds: 15
      automountServiceAccountToken: false
      # The Service would otherwise put TREECOLOR_* variables of its own into the environment.
      enableServiceLinks: false
      containers:
        - name: treecolor
          image: treecolor
          args:
            - --token-file=/etc/treecolor/tokens
            - --metrics-listen=0.0.0.0:9090
            - --log-format=json
            - --memory-budget=2GiB
            - --max-streams=512
            - --max-connections=512
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: metrics, containerPort: 9090}
          readinessProbe:
            grpc: {port: 50051}
            periodSeconds: 2
          livenessProbe:
            grpc: {port: 50051}
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            # The budget, 3 MiB a stream, 1 MiB a connection and 128 MiB.
            requests: {cpu: "2", memory: 4224Mi}
            limits: {memory: 4224Mi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            readOnlyRootFilesystem: true
            runAsNonRoot: true
          volumeMounts:
            - {name: tokens, mountPath: /etc/treecolor, readOnly: true}
      volumes:
        - name: tokens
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
