<?xml version="1.0" encoding="UTF-8"?>
<TEI xmlns="http://www.tei-c.org/ns/1.0">
  <teiHeader>
    <fileDesc>
      <titleStmt><title>Keeping flood maps current</title></titleStmt>
      <publicationStmt><date when="2021-03-01"/></publicationStmt>
      <sourceDesc>
        <biblStruct>
          <analytic><author><persName><forename>A.</forename><surname>Author</surname></persName></author></analytic>
          <idno type="DOI">10.0000/example.1</idno>
        </biblStruct>
      </sourceDesc>
    </fileDesc>
    <profileDesc>
      <abstract><div><p><s>Flood maps age quickly.</s><s>We redraw them from radar.</s></p></div></abstract>
    </profileDesc>
  </teiHeader>
  <text>
    <body>
      <div>
        <head>Introduction</head>
        <p>Surveys are slow <ref type="bibr">1,</ref><ref type="bibr">2</ref>. No method yet copes with</p>
        <p>cloud cover.<ref type="foot">1</ref></p>
      </div>
      <div><head>Methods</head></div>
      <div><head>Model</head><p>We train a U-Net on Sentinel-1 images.</p></div>
      <figure><head>Figure 1</head><figDesc>A flooded valley.</figDesc></figure>
      <note place="foot">Optical images fail there.</note>
    </body>
  </text>
</TEI>
