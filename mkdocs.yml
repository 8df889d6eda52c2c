site_name: 検算ノート
site_description: ビルドのたびに数式を検算する、ベイズ統計の導出ノート
site_url: !ENV [SITE_URL, null]

theme:
  name: material
  language: ja
  font: false
  icon:
    logo: material/check-all
  features:
    - content.code.copy
    - navigation.footer
    - navigation.sections
    - toc.integrate
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: custom
      toggle:
        icon: material/weather-night
        name: ダークモードにする
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: custom
      toggle:
        icon: material/weather-sunny
        name: ライトモードにする

extra_css:
  - assets/theme.css

plugins:
  - search
  - kenzan:
      symbols: appendix/symbols.md

markdown_extensions:
  - admonition
  - attr_list
  - def_list
  - footnotes
  - pymdownx.details
  - pymdownx.superfences
  - toc:
      permalink: true
      permalink_title: この節へのリンク

validation:
  anchors: warn

nav:
  - はじめに: index.md
  - 第 1 部　t 分布:
      - 1. ガンマ関数とガンマ分布: t/gamma.md
      - 2. ガウス積分と共役事前分布: t/gauss.md
      - 3. t 分布を導く: t/mixture.md
      - 4. t 分布の形: t/shape.md
      - 5. 多変量の t 分布: t/multivariate.md
      - 6. 外れ値に強い理由: t/robust.md
      - ノートブック: t/notebook.ipynb
  - 第 2 部　分配関数:
      - 7. 設定: partition/setting.md
      - 8. 例にする 3 つのモデル: partition/models.md
      - 9. 正規化された分配関数: partition/normalised.md
      - 10. 確率的な位数と経験過程: partition/orders.md
      - 11. 主要項と非主要項: partition/lemma12.md
      - 12. 仮定を外すと: partition/hypotheses.md
      - 13. 特異点解消と標準形: partition/resolution.md
      - 14. ゼータ関数と状態密度: partition/zeta.md
      - 15. 主要項と自由エネルギー: partition/free-energy.md
      - ノートブック: partition/notebook.ipynb
  - 第 3 部　当てはめと予測:
      - 16. t 分布を当てはめる: t/em.md
      - 17. 正則なモデルの自由エネルギー: partition/regular.md
      - 18. 分配関数は何の役に立つか: partition/waic.md
  - 付録:
      - 記号表: appendix/symbols.md
      - 原文との違い: appendix/differences.md
      - 参考文献: appendix/references.md
      - 検算の集計: tally.md
  - マニュアル:
      - manual/start.md
      - manual/notation.md
      - manual/probability.md
      - manual/matrices.md
      - manual/solving.md
      - manual/verdicts.md
      - manual/audit.md
      - manual/site.md
      - manual/adopting.md
      - manual/reading.md
      - manual/figures.md
      - manual/architecture.md
      - manual/performance.md
      - manual/english.md
