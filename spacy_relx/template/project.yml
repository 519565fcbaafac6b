title: "Relation extraction with spacy-relx"
description: >
  Replace the sample data in `assets` with your own. Then `python -m spacy project run ask` writes a
  table of facts with no labels, and `run all` trains, evaluates and packages an extractor from your
  labels. `run discover` finds the relation types in the text, and `run compare` compares methods.

vars:
  name: "relations"
  version: "0.1.0"
  assets: "assets"
  question: "acquired: [ORG] bought [ORG] for [MONEY|price]"
  optimize: "accuracy"
  config: "default.cfg"
  configs: "default,chen2006_lp_js,zhou2005_svm,kambhatla2004_maxent,naive_bayes"

directories: ["output"]

workflows:
  all: [train, evaluate, package]
  discover: [cluster]

commands:
  - name: ask
    help: "Write a table of the facts that `vars.question` asks for, with no labels. It needs the extra `ask`"
    script:
      - "python -m spacy relx ask ${vars.assets}/articles --for '${vars.question}' --optimize ${vars.optimize} --output output/facts.xlsx --save output/asked"
    deps: ["${vars.assets}/articles"]
    outputs: ["output/facts.xlsx", "output/asked"]

  - name: train
    help: "Train a pipeline on the labeled records and the unlabeled articles"
    script:
      - "python -m spacy relx train ${vars.assets}/train.jsonl --unlabeled ${vars.assets}/articles --schema ${vars.assets}/schema.yml --config configs/${vars.config} --output output/model"
    deps:
      - "${vars.assets}/train.jsonl"
      - "${vars.assets}/articles"
      - "${vars.assets}/schema.yml"
      - "configs/${vars.config}"
    outputs: ["output/model"]

  - name: evaluate
    help: "Score the pipeline on the test records"
    script:
      - "python -m spacy relx evaluate output/model ${vars.assets}/test.jsonl --output output/scores.json"
    deps: ["output/model", "${vars.assets}/test.jsonl"]
    outputs: ["output/scores.json"]

  - name: extract
    help: "Write the relations in the articles to a table"
    script:
      - "python -m spacy relx extract output/model ${vars.assets}/articles --output output/relations.csv"
    deps: ["output/model", "${vars.assets}/articles"]
    outputs: ["output/relations.csv"]

  - name: package
    help: "Build a wheel of the pipeline"
    script:
      - "python -m spacy package output/model output --name ${vars.name} --version ${vars.version} --build wheel --force"
    deps: ["output/model"]
    outputs: ["output/en_${vars.name}-${vars.version}"]

  - name: cluster
    help: "Find the relation types in the articles, with no labels"
    script:
      - "python -m spacy relx discover ${vars.assets}/articles --config configs/${vars.config} --output output/discovered"
    deps: ["${vars.assets}/articles", "configs/${vars.config}"]
    outputs: ["output/discovered/report.html"]

  - name: compare
    help: "Draw the learning curves of the configs in `vars.configs`"
    script:
      - "python -m spacy relx compare ${vars.assets}/train.jsonl --test ${vars.assets}/test.jsonl --unlabeled ${vars.assets}/articles --schema ${vars.assets}/schema.yml --configs ${vars.configs} --output output/compared"
