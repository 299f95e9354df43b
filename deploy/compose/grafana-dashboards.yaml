apiVersion: 1
providers:
  - name: tabserve
    type: file
    options: {path: /etc/grafana/dashboards}
