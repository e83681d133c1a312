site_name: weka-ppdm
site_dir: build/site
extra_css: [site.css]

theme:
  name: readthedocs
  # It would be fetched from another site.
  highlightjs: false

markdown_extensions:
  - toc: {permalink: true}

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - index.md
  - Start: [weka.md, python.md, converting.md, tutorial.md]
  - How to:
      - choosing.md
      - usage.md
      - hospital.md
      - surveys.md
      - audit.md
      - evaluation.md
      - report.md
      - learning.md
      - queries.md
      - estimating.md
      - tree-guide.md
      - scripting-weka.md
      - spark.md
      - windows.md
  - Methods: [defaults.md, anonymity.md, differential.md, perturbation.md, location.md, tree.md, papers.md]
  - Reference:
      - commands.md
      - options.md
      - api.md
      - plans.md
      - people.md
      - formats.md
      - arff.md
      - figures.md
      - glossary.md
      - benchmarks.md
      - development.md
