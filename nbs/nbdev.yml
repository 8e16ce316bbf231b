project:
  output-dir: _docs

website:
  title: "perovnb"
  site-url: "/"
  description: "Kernel density estimation and Dempster-Shafer fusion, taught in notebooks and applied to perovskites"
  repo-branch: main
  repo-url: ""

format-links:
  - html
  - format: commonmark
    text: Markdown
