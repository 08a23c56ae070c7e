# ./t09 --prepare dev && ./t09 exec mkdocs serve
site_name: t09_sim
strict: true
use_directory_urls: false
theme: {name: readthedocs, highlightjs: false}  # which would come from the internet
hooks: [docs/tools/site_hooks.py]
extra_css: [tools/site.css]
exclude_docs: |
  tools/*.py
  __pycache__/
not_in_nav: source/
validation: {omitted_files: warn, anchors: warn}
nav:
  - Start: index.md
  - Guides:
      - installation.md
      - ros-stacks.md
      - unitree.md
      - agents.md
      - learned-policies.md
      - reinforcement-learning.md
      - evaluation.md
      - suite.md
      - variations.md
      - failures.md
      - your-own-task.md
      - contributing.md
  - Reference:
      - task.md
      - interface.md
      - policy-interface.md
      - things.md
      - evidence.md
      - backends.md
      - reference/commands.md
      - reference/python.md
      - reference/messages.md
      - measurements.md
      - upgrading.md
      - architecture.md
      - third-party.md
