<?xml version="1.0" encoding="UTF-8"?>
<article>
  <front>
    <article-meta>
      <article-id pub-id-type="doi">10.0000/example.1</article-id>
      <title-group><article-title>Keeping flood maps current</article-title></title-group>
      <contrib-group>
        <contrib contrib-type="author"><name><surname>Author</surname><given-names>A.</given-names></name></contrib>
        <contrib contrib-type="editor"><name><surname>Editor</surname><given-names>D.</given-names></name></contrib>
      </contrib-group>
      <pub-date><year>2021</year></pub-date>
      <abstract abstract-type="teaser"><p>Radar sees through clouds.</p></abstract>
      <abstract><p>Flood maps age quickly. We redraw them from <italic>radar</italic>.</p></abstract>
    </article-meta>
  </front>
  <body>
    <sec>
      <title>1. Introduction</title>
      <p>Surveys are slow <sup><xref ref-type="bibr">1</xref>,<xref ref-type="bibr">2</xref></sup>.
        No method yet copes with <fig><caption><p>A flooded valley.</p></caption></fig> cloud cover.</p>
    </sec>
    <sec>
      <title>2. Methods</title>
      <sec><title>2.1. Model</title><p>We train a U-Net on Sentinel-1 images.</p></sec>
    </sec>
  </body>
  <back><ref-list><ref><mixed-citation>Author, A. (2020). Surveying floods.</mixed-citation></ref></ref-list></back>
  <sub-article><body><p>The reviewers ask for more data.</p></body></sub-article>
</article>
