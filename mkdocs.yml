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
  - kenzan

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
