# The server, Prometheus and Grafana on one machine. Nothing asks for a password, so every port is
# published on loopback only.
name: tabserve

x-confined: &confined
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  server:
    <<: *confined
    image: tabserve-server
    build: ../..
    read_only: true
    # The server's drain takes up to 22 seconds.
    stop_grace_period: 25s
    ports: ["127.0.0.1:8001:8001"]
    volumes:
      - type: bind
        source: ${MODELS:-../../models}
        target: /models
        read_only: true
        # Docker would make a missing folder as root, and then you could not train into it.
        bind: {create_host_path: false}

  prometheus:
    <<: *confined
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - ../chart/monitoring/rules.yaml:/etc/prometheus/rules.yaml:ro
      - prometheus:/prometheus

  grafana:
    <<: *confined
    image: grafana/grafana:12.1.0
    ports: ["127.0.0.1:3000:3000"]
    environment:
      # Anyone may look, and there is no administrator whose default password could be used.
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_AUTH_BASIC_ENABLED: "false"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/tabserve.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
    volumes:
      - ./grafana-datasource.yaml:/etc/grafana/provisioning/datasources/prometheus.yaml:ro
      - ./grafana-dashboards.yaml:/etc/grafana/provisioning/dashboards/tabserve.yaml:ro
      - ../chart/monitoring/dashboard.json:/etc/grafana/dashboards/tabserve.json:ro

volumes:
  prometheus:
