title: "spacy-relx"
description: >
  The workflows `all` and `discover` run offline on the sample corpus, which is model-written and
  model-labelled. The workflow `benchmark` and the command `reproduce` need the public corpora: fetch them with
  `python -m spacy project assets --extra`, or point the variable RELX_DATA at a local copy.

vars:
  name: "relations"
  version: "0.1.0"
  assets: "spacy_relx/template/assets"
  question: "acquired: [ORG] bought [ORG] for [MONEY|price]"
  optimize: "accuracy"
  config: "default.cfg"
  configs: "default,chen2006_lp_js,zhou2005_svm,kambhatla2004_maxent,naive_bayes"

directories: ["output"]

assets:
  - dest: "assets/conll04/conll04_train.json"
    url: "https://raw.githubusercontent.com/YoumiMa/TablERT/178c8855cd39f6505ff689cce2413bd1811ec132/data/datasets/conll04/conll04_train.json"
    checksum: "131743b131daa6d558c4b6005adcd1ba"
    description: "CoNLL04 (Roth and Yih, 2004)"
    extra: true
  - dest: "assets/conll04/conll04_dev.json"
    url: "https://raw.githubusercontent.com/YoumiMa/TablERT/178c8855cd39f6505ff689cce2413bd1811ec132/data/datasets/conll04/conll04_dev.json"
    checksum: "56272cbdf45a49eb54e237c0641ba84f"
    description: "CoNLL04 (Roth and Yih, 2004)"
    extra: true
  - dest: "assets/conll04/conll04_test.json"
    url: "https://raw.githubusercontent.com/YoumiMa/TablERT/178c8855cd39f6505ff689cce2413bd1811ec132/data/datasets/conll04/conll04_test.json"
    checksum: "7bbe3590eaf09372842f249b8b7c5990"
    description: "CoNLL04 (Roth and Yih, 2004)"
    extra: true
  - dest: "assets/semeval2010/TRAIN_FILE.TXT"
    url: "https://raw.githubusercontent.com/sahitya0000/Relation-Classification/8eebbf2727013aaaa5ecd18b1f4732bd848e1e1c/corpus/SemEval2010_task8_training/TRAIN_FILE.TXT"
    checksum: "00313246d2c0987371ec18478a69ebdc"
    description: "SemEval-2010 Task 8 (Hendrickx et al., 2010)"
    extra: true
  - dest: "assets/semeval2010/TEST_FILE_FULL.TXT"
    url: "https://raw.githubusercontent.com/sahitya0000/Relation-Classification/8eebbf2727013aaaa5ecd18b1f4732bd848e1e1c/corpus/SemEval2010_task8_testing_keys/TEST_FILE_FULL.TXT"
    checksum: "992ced37aa4d4da04eba94ad29639b18"
    description: "SemEval-2010 Task 8 (Hendrickx et al., 2010)"
    extra: true
  - dest: "assets/fewrel/val_wiki.json"
    url: "https://raw.githubusercontent.com/thunlp/FewRel/278a2315d2138810a379cd8d5718914dc56e2582/data/val_wiki.json"
    checksum: "3f25573428c0332cb64b367a275ab0c7"
    description: "FewRel (Han et al., 2018)"
    extra: true
  - dest: "assets/fewrel/pid2name.json"
    url: "https://raw.githubusercontent.com/thunlp/FewRel/278a2315d2138810a379cd8d5718914dc56e2582/data/pid2name.json"
    checksum: "0fe4c5a197c83668d1c7ef255cba5474"
    description: "FewRel's names and descriptions, from Wikidata"
    extra: true
  - dest: "assets/scierc/train.json"
    url: "https://raw.githubusercontent.com/JerryHao2001/thesis-tanl/79612fe4a2cfbd5a53b928c5224b7742a7a1515d/data/scierc/train.json"
    checksum: "67471a3d848ad85a60c6492de7baae77"
    description: "SciERC (Luan et al., 2018)"
    extra: true
  - dest: "assets/scierc/dev.json"
    url: "https://raw.githubusercontent.com/JerryHao2001/thesis-tanl/79612fe4a2cfbd5a53b928c5224b7742a7a1515d/data/scierc/dev.json"
    checksum: "b34d508baf189b3c113ad4f229698c1d"
    description: "SciERC (Luan et al., 2018)"
    extra: true
  - dest: "assets/scierc/test.json"
    url: "https://raw.githubusercontent.com/JerryHao2001/thesis-tanl/79612fe4a2cfbd5a53b928c5224b7742a7a1515d/data/scierc/test.json"
    checksum: "53b1604a876be450d17f8708c98e915a"
    description: "SciERC (Luan et al., 2018)"
    extra: true
  - dest: "assets/hyperred/dev.jsonl"
    url: "https://raw.githubusercontent.com/LHRLAB/Text2NKG/f538a9919ca0e997187f5890f1d953ee5934f461/datasets/hyperred_processed_data/hyperred_hyperrelation/dev.json"
    checksum: "4947b96932235152509fcc26263f71d4"
    description: "HyperRED (Chia et al., 2022), as Text2NKG converted it"
    extra: true
  - dest: "assets/hyperred/test.jsonl"
    url: "https://raw.githubusercontent.com/LHRLAB/Text2NKG/f538a9919ca0e997187f5890f1d953ee5934f461/datasets/hyperred_processed_data/hyperred_hyperrelation/test.json"
    checksum: "eb915949b347c92beb28f6ee802b8340"
    description: "HyperRED (Chia et al., 2022), as Text2NKG converted it"
    extra: true
  - dest: "assets/redocred/dev_revised.json"
    url: "https://raw.githubusercontent.com/tonytan48/Re-DocRED/ccfb54f5ddf5836027c87badda10f6dfc56efaac/data/dev_revised.json"
    checksum: "99f5fda2cd7c32fcd974a623fe3b9bcb"
    description: "Re-DocRED (Tan et al., 2022)"
    extra: true
  - dest: "assets/redocred/test_revised.json"
    url: "https://raw.githubusercontent.com/tonytan48/Re-DocRED/ccfb54f5ddf5836027c87badda10f6dfc56efaac/data/test_revised.json"
    checksum: "0e4f0c35e8c62aed53a4c3a897fe7b48"
    description: "Re-DocRED (Tan et al., 2022)"
    extra: true
  - dest: "assets/rawtext/gap-test.tsv"
    url: "https://raw.githubusercontent.com/google-research-datasets/gap-coreference/83135f26025cdd705c04f77e940d0c9201116b80/gap-test.tsv"
    checksum: "48f217091cd94ad07fcbc8bfa9dfbe6b"
    description: "GAP (Webster et al., 2018)"
    extra: true
  - dest: "assets/lll/AIMed-train.xml"
    url: "https://raw.githubusercontent.com/metalrt/ppi-dataset/dd49ea3217dd54043940a26f326108d1915f46df/csv_output/AIMed-train.xml"
    checksum: "6d8f58cf019a5224a1190d7ab556e679"
    description: "AIMed (Bunescu et al., 2005)"
    extra: true
  - dest: "assets/lll/AIMed-test.xml"
    url: "https://raw.githubusercontent.com/metalrt/ppi-dataset/dd49ea3217dd54043940a26f326108d1915f46df/csv_output/AIMed-test.xml"
    checksum: "f49978e309c13961feabe1b690921fb6"
    description: "AIMed (Bunescu et al., 2005)"
    extra: true
  - dest: "assets/lll/LLL-train.xml"
    url: "https://raw.githubusercontent.com/metalrt/ppi-dataset/dd49ea3217dd54043940a26f326108d1915f46df/csv_output/LLL-train.xml"
    checksum: "484f6a540fc868a373fc104aedb10a6f"
    description: "LLL (Nédellec, 2005)"
    extra: true
  - dest: "assets/lll/LLL-test.xml"
    url: "https://raw.githubusercontent.com/metalrt/ppi-dataset/dd49ea3217dd54043940a26f326108d1915f46df/csv_output/LLL-test.xml"
    checksum: "67f99e7cd48cb21f69350e649aa0aba6"
    description: "LLL (Nédellec, 2005)"
    extra: true
  - dest: "assets/rawtext/wikinews_2019.csv"
    url: "https://raw.githubusercontent.com/vanatteveldt/wikinews/347254178bf343f3801aac1d03c41cc09c35decb/data/wikinews_2019.csv"
    checksum: "8722039788c988d53988f26d61009bd8"
    description: "Articles by the contributors of en.wikinews.org, CC BY 2.5"
    extra: true
  - dest: "assets/rawtext/wikinews_2020.csv"
    url: "https://raw.githubusercontent.com/vanatteveldt/wikinews/347254178bf343f3801aac1d03c41cc09c35decb/data/wikinews_2020.csv"
    checksum: "ff464b501ec0709197927161a6f51722"
    description: "Articles by the contributors of en.wikinews.org, CC BY 2.5"
    extra: true
  - dest: "assets/gids/dev.tsv"
    url: "https://raw.githubusercontent.com/SharmisthaJat/RE-DS-Word-Attention-Models/ed2faedc30d58fbc7f61afe0e3615111e3317f77/Data/GIDS/dev.tsv"
    checksum: "8854805881c1032c073ebf79cd880e41"
    description: "GIDS (Jat, Khandelwal and Talukdar, 2017)"
    extra: true
  - dest: "assets/gids/test.tsv"
    url: "https://raw.githubusercontent.com/SharmisthaJat/RE-DS-Word-Attention-Models/ed2faedc30d58fbc7f61afe0e3615111e3317f77/Data/GIDS/test.tsv"
    checksum: "f506acaee37f8c2d84826f315621f959"
    description: "GIDS (Jat, Khandelwal and Talukdar, 2017)"
    extra: true
  - dest: "assets/nyt/nyt24_dev_triples.json"
    url: "https://raw.githubusercontent.com/China-ChallengeHub/OneRel/cbad87432539e06510c1c894d7eee3af27e9eb10/data/NYT/dev_triples.json"
    checksum: "88158b2d0feda5423ff2b3dae9c5669d"
    description: "NYT24 (Riedel et al., 2010; Zeng et al., 2018)"
    extra: true
  - dest: "assets/nyt/nyt24_test_triples.json"
    url: "https://raw.githubusercontent.com/China-ChallengeHub/OneRel/cbad87432539e06510c1c894d7eee3af27e9eb10/data/NYT/test_triples.json"
    checksum: "70ab16e820ae5123d139a67594caf38f"
    description: "NYT24 (Riedel et al., 2010; Zeng et al., 2018)"
    extra: true
  - dest: "assets/nyt/nyt11_manual_test.json"
    url: "https://raw.githubusercontent.com/zsctju/triplets-extraction/40fdf9c358ddbbe3d2d4bc764793be4164488013/Data/test.json"
    checksum: "92843a9284676de33668cd50fb8a07b0"
    description: "NYT11 (Hoffmann et al., 2011)"
    extra: true

workflows:
  all: [train, evaluate, package]
  discover: [cluster]
  benchmark: [verify, accuracy, documents, no-labels, speed, scale, methods, encoder, ablation, weak, review, neural]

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

  - name: verify
    help: "Check the benchmark corpora against their checksums"
    script: ["python -m benchmarks verify"]

  - name: accuracy
    help: "Measure the accuracy figures"
    script: ["python -m benchmarks conll04 conll04-raw conll04-discovery semeval scierc fewrel"]

  - name: documents
    help: "Measure the facts that are found in whole documents, and the time that it takes"
    script: ["python -m benchmarks documents documents-speed documents-ablation hyperred qualifiers-speed"]

  - name: no-labels
    help: "Measure the facts that `ask` finds with no labels, its time and memory, and the judges"
    script: ["python -m benchmarks documents-ask ask-conll04 ask-speed ask-memory ask-llm judges transformer"]

  - name: speed
    help: "Measure the time and memory figures"
    script: ["python -m benchmarks interfaces facts second-train peers"]

  - name: scale
    help: "Extraction and training on all the text of the corpora"
    script: ["python -m benchmarks extract-processes extract-fast extract-memory long-document fit-scale"]

  - name: methods
    help: "Measure every shipped config, and what their parts do for the default"
    script: ["python -m benchmarks methods methods-discovery methods-speed additions cluster-counts proteins"]

  - name: encoder
    help: "Measure the other figures of --optimize accuracy"
    script: ["python -m benchmarks encoder-conll04 encoder-fewrel descriptions-conll04 descriptions-fewrel encoder-models encoder-speed encoder-memory"]

  - name: ablation
    help: "Measure what each mechanism of the default learner is worth"
    script: ["python -m benchmarks learner-ablation learner-ablation-encoder"]

  - name: weak
    help: "Measure rules, example pairs and known facts"
    script: ["python -m benchmarks builtin-rules running-text documents-rules weak-conll04 gids nyt alignment hard-cases hard-cases-verified lists wrapped modality language names pronouns"]

  - name: review
    help: "Measure the review page, through its server"
    script: ["python -m benchmarks review-answers review-audits review-speed review-memory review-kills draft-answers draft-late draft-questions draft-speed draft-kills"]

  - name: neural
    help: "Measure the neural and joint models"
    script: ["python -m benchmarks neural-semeval neural-transformer neural-conll04 neural-gids neural-joint neural-student"]

  - name: reproduce
    help: "Repeat the experiments of Chen et al. (2006); the plots go to output/reproduce"
    script: ["python -m benchmarks learning-curves ablations methods-discovery"]
