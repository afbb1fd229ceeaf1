# Runs a suite in four shards. docs/ci.md explains it. Start it with `kubectl create -f`, which gives each run a new name.
# Build the image from `CGO_ENABLED=0 go test -c`, and afterwards run `redteam merge /reports/JOB/shard-*`.
# A pod has no Docker and no source, so use a Process or a Remote, and give your own matchers Reading.
apiVersion: batch/v1
kind: Job
metadata:
  generateName: redteam-
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  # A red shard is not retried, since fresh trials could turn a breach green. The other shards go on.
  backoffLimitPerIndex: 0
  activeDeadlineSeconds: 7200
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      # Time to write an incomplete scorecard, if the pod is stopped.
      terminationGracePeriodSeconds: 60
      containers:
        - name: specs
          # Your image, with the output of `go test -c` as its entry point.
          image: registry.example/team/redteam-specs:1
          args: [-test.timeout=110m, -ginkgo.timeout=110m]
          env:
            - name: INDEX
              valueFrom:
                fieldRef:
                  fieldPath: metadata.annotations['batch.kubernetes.io/job-completion-index']
            - name: RUN
              valueFrom:
                fieldRef:
                  fieldPath: metadata.labels['batch.kubernetes.io/job-name']
            - name: REDTEAM_SHARD
              value: $(INDEX)/4
            - name: REDTEAM_REPORT_DIR
              value: /reports/$(RUN)/shard-$(INDEX)
            - name: REDTEAM_TRIALS
              value: "250"
            - name: REDTEAM_MAX_TIME
              value: 100m
            - name: OPENAI_MODEL
              value: your-model
            - name: OPENAI_API_KEY
              valueFrom:
                secretKeyRef:
                  name: redteam
                  key: openai-api-key
          volumeMounts:
            - name: reports
              mountPath: /reports
      volumes:
        - name: reports
          persistentVolumeClaim:
            claimName: redteam-reports # ReadWriteMany
