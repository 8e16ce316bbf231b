# Build the site with `python docs/build.py`. Paths are relative to nbs/.
project:
  type: website
  output-dir: _docs

format:
  html:
    css: styles.css
    filters: [site.lua]
    toc: true
    lightbox: true
    html-math-method: mathml
    highlight-style: a11y
    # At 1280 px this leaves room for a line of code of 100 columns.
    grid: {sidebar-width: 250px, body-width: 880px, margin-width: 170px, gutter-width: 1em}
    include-after-body:
      # The words of a query need not be adjacent.
      text: <script>Fuse.config.useExtendedSearch = true</script>

# nbdev.yml is left out: it would give the site a public address, and it has none.
website:
  title: perovnb
  bread-crumbs: false
  page-navigation: true
  search: true
  sidebar:
    style: docked
    collapse-level: 1
    contents:
      - text: Home
        href: index.ipynb
      - section: The course
        contents:
          - text: The path
            href: course.ipynb
          - section: The method, by hand
            contents:
              - density/histograms.ipynb
              - density/kernels.ipynb
              - density/bandwidths.ipynb
              - density/estimator.ipynb
              - evidence/mass.ipynb
              - evidence/dempster.ipynb
              - learn/iris92.ipynb
          - section: More on densities
            contents:
              - density/selectors.ipynb
              - density/boundaries.ipynb
              - density/dimensions.ipynb
          - section: More on evidence
            contents:
              - evidence/rules.ipynb
              - evidence/combination.ipynb
              - evidence/decisions.ipynb
              - evidence/frames.ipynb
              - evidence/measures.ipynb
              - evidence/bayes.ipynb
          - section: Classifiers
            contents:
              - learn/likelihoods.ipynb
              - learn/assignments.ipynb
              - learn/classifier.ipynb
              - learn/neighbours.ipynb
              - learn/evaluation.ipynb
          - section: The genetic search
            contents:
              - learn/genetic.ipynb
              - learn/chromosome.ipynb
              - learn/genetic_kde.ipynb
          - section: A real crystal
            contents:
              - chemistry/geometry.ipynb
              - learn/capstone.ipynb
          - teaching.ipynb
      - section: Going further
        contents:
          - section: Beyond the paper
            contents:
              - learn/landscape.ipynb
              - learn/joint_sources.ipynb
              - learn/evidence_classifier.ipynb
              - learn/attribution.ipynb
          - section: Perovskite chemistry
            contents:
              - chemistry/charges.ipynb
              - chemistry/radii.ipynb
              - chemistry/sites.ipynb
              - datasets/training.ipynb
          - section: The Gaussian process
            contents:
              - regression/occupancy.ipynb
              - regression/kernel.ipynb
              - regression/noise.ipynb
              - regression/process.ipynb
              - regression/support.ipynb
              - regression/intervals.ipynb
              - regression/layers.ipynb
              - models/verdict.ipynb
          - section: Can it be made?
            contents:
              - models/forms_geometry.ipynb
              - models/forms_record.ipynb
              - models/forms.ipynb
      - section: For researchers
        contents:
          - use/prediction.ipynb
          - use/explanation.ipynb
          - section: Parts of an explanation
            contents:
              - use/witnesses.ipynb
              - use/reasons.ipynb
              - use/relatives.ipynb
              - use/published.ipynb
              - use/decomposition.ipynb
              - use/end_members.ipynb
          - use/screening.ipynb
          - use/screening_plots.ipynb
          - use/shortlists.ipynb
          - studies/absorbers.ipynb
          - use/sweeps.ipynb
          - use/searches.ipynb
          - use/suggestions.ipynb
          - use/structures.ipynb
          - use/cif_files.ipynb
          - use/your_data.ipynb
          - use/cli.ipynb
          - model_card.ipynb
      - section: Studies
        contents:
          - section: The first paper
            contents:
              - studies/halides.ipynb
              - studies/halides_features.ipynb
              - studies/halides_search.ipynb
          - section: The second paper
            contents:
              - studies/abo3_structure.ipynb
              - models/abo3_features.ipynb
              - learn/genetic_svm.ipynb
              - learn/network.ipynb
              - learn/genetic_network.ipynb
              - models/abo3_pipelines.ipynb
              - studies/abo3_crystal_system.ipynb
              - studies/abo3_lattice.ipynb
              - studies/abo3_headlines.ipynb
              - studies/abo3_comparison.ipynb
          - studies/tolerance_factor.ipynb
      - section: Benchmarks
        contents:
          - benchmarks/perovskites.ipynb
          - benchmarks/tables.ipynb
          - benchmarks/forms.ipynb
          - benchmarks/room_system.ipynb
          - benchmarks/layers.ipynb
          - benchmarks/structures.ipynb
          - benchmarks/screening.ipynb
          - benchmarks/campaign.ipynb
          - benchmarks/uci.ipynb
          - benchmarks/earlier_methods.ipynb
          - benchmarks/speed.ipynb
          - benchmarks/sizes.ipynb
          - benchmarks/genetic_network.ipynb
      - section: Library internals
        contents:
          - section: Evidence, density and learning
            contents:
              - evidence/tables.ipynb
              - evidence/batch.ipynb
              - density/grids.ipynb
              - density/sweeps.ipynb
              - learn/wild_values.ipynb
              - learn/copies.ipynb
              - learn/scaling.ipynb
              - learn/fitness.ipynb
              - learn/columns.ipynb
              - learn/evaluation_plots.ipynb
          - section: Chemistry
            contents:
              - chemistry/elements.ipynb
              - chemistry/survey.ipynb
              - chemistry/formulas.ipynb
              - chemistry/slips.ipynb
              - chemistry/families.ipynb
              - chemistry/stoichiometry.ipynb
              - chemistry/partition.ipynb
              - chemistry/sublattices.ipynb
              - chemistry/balance.ipynb
              - chemistry/ions.ipynb
              - chemistry/compounds.ipynb
              - chemistry/descriptors.ipynb
              - chemistry/traits.ipynb
              - chemistry/candidates.ipynb
              - chemistry/spaces.ipynb
              - chemistry/settings.ipynb
              - chemistry/octahedra.ipynb
              - chemistry/tilts.ipynb
              - chemistry/molecules.ipynb
              - chemistry/lattices.ipynb
              - chemistry/supercells.ipynb
              - chemistry/symmetry.ipynb
          - section: The public tables
            contents:
              - datasets/rows.ipynb
              - datasets/structures.ipynb
              - datasets/phases.ipynb
              - datasets/alloys.ipynb
              - datasets/cathodes.ipynb
              - datasets/hull.ipynb
              - datasets/volumes.ipynb
              - datasets/vacancy_halides.ipynb
              - datasets/deficient_oxides.ipynb
              - datasets/record.ipynb
              - datasets/edges.ipynb
              - datasets/solar_cells.ipynb
              - datasets/general.ipynb
          - section: Models
            contents:
              - regression/species.ipynb
              - regression/encoding.ipynb
              - regression/trees.ipynb
              - regression/anchors.ipynb
              - regression/estimator.ipynb
              - regression/posterior.ipynb
              - models/targets.ipynb
              - models/training.ipynb
              - models/cells.ipynb
              - models/room_system.ipynb
              - models/fits.ipynb
              - models/fitting.ipynb
              - models/table.ipynb
              - models/perovskite.ipynb
              - models/recipe.ipynb
              - models/storage.ipynb
              - models/migration.ipynb
              - models/answers.ipynb
          - section: Files and commands
            contents:
              - data/public.ipynb
              - data/headings.ipynb
              - data/quantities.ipynb
              - data/roles.ipynb
              - data/layouts.ipynb
              - data/plans.ipynb
              - data/amounts.ipynb
              - data/variables.ipynb
              - data/compositions.ipynb
              - data/workbooks.ipynb
              - data/reading.ipynb
              - data/writing.ipynb
              - use/commands.ipynb
              - use/prediction_commands.ipynb
              - use/pools.ipynb
              - use/search_commands.ipynb
              - use/crystals.ipynb
              - use/structure_commands.ipynb
              - use/terminal_table.ipynb
              - use/students.ipynb
          - section: Display
            contents:
              - display/style.ipynb
              - display/sliders.ipynb
              - display/lessons.ipynb
              - display/progress.ipynb
              - display/stored.ipynb
              - display/terminal.ipynb
      - section: Reference
        contents:
          - glossary.ipynb
          - papers.ipynb
          - section: API
            contents: api/*.qmd
          - contributing.ipynb
