# SPDX-License-Identifier: GPL-2.0-only
global:
  scrape_interval: 2s
  evaluation_interval: 2s
rule_files: [rules.yml, alerts.yml]
scrape_configs:
  - job_name: pmucnt
    static_configs:
      - targets: ["127.0.0.1:9785"]
