global:
  scrape_interval: 15s
  evaluation_interval: 15s
rule_files: [rules.yaml]
scrape_configs:
  - job_name: tabserve
    static_configs:
      - targets: ["server:8002"]
