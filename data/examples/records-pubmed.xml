<?xml version="1.0" encoding="UTF-8"?>
<PubmedArticleSet>
  <PubmedArticle>
    <MedlineCitation>
      <PMID>1</PMID>
      <Article>
        <Journal><JournalIssue><PubDate><Year>2021</Year></PubDate></JournalIssue></Journal>
        <ArticleTitle>Keeping flood maps current</ArticleTitle>
        <ELocationID EIdType="doi">10.0000/example.1</ELocationID>
        <Abstract>
          <AbstractText>Flood maps age quickly, and redrawing them by hand takes months. We train a U-Net on radar images to redraw them in a day. Overlap with surveyed maps rises from 0.71 to 0.84.</AbstractText>
        </Abstract>
        <AuthorList>
          <Author><LastName>Author</LastName><ForeName>A.</ForeName></Author>
          <Author><LastName>Writer</LastName><ForeName>B.</ForeName></Author>
        </AuthorList>
        <PublicationTypeList><PublicationType>Journal Article</PublicationType></PublicationTypeList>
      </Article>
    </MedlineCitation>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation>
      <PMID>2</PMID>
      <Article>
        <Journal><JournalIssue><PubDate><Year>2022</Year></PubDate></JournalIssue></Journal>
        <ArticleTitle>Counting bees from hive sound</ArticleTitle>
        <ELocationID EIdType="doi">10.0000/example.2</ELocationID>
        <Abstract>
          <AbstractText Label="BACKGROUND" NlmCategory="BACKGROUND">Opening a hive to count bees disturbs the colony.</AbstractText>
          <AbstractText Label="METHODS" NlmCategory="METHODS">We fit a Gaussian process to the sound of 40 hives kept at 35 °C.</AbstractText>
          <AbstractText Label="RESULTS" NlmCategory="RESULTS">The “naïve” count’s error fell by 12% (p &lt; 0.05).</AbstractText>
        </Abstract>
        <AuthorList>
          <Author><LastName>Author</LastName><ForeName>C.</ForeName></Author>
        </AuthorList>
        <PublicationTypeList><PublicationType>Journal Article</PublicationType></PublicationTypeList>
      </Article>
    </MedlineCitation>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation>
      <PMID>3</PMID>
      <Article>
        <Journal><JournalIssue><PubDate><Year>2022</Year></PubDate></JournalIssue></Journal>
        <ArticleTitle>Editorial</ArticleTitle>
        <ELocationID EIdType="doi">10.0000/example.3</ELocationID>
        <AuthorList>
          <Author><LastName>Editor</LastName><ForeName>D.</ForeName></Author>
        </AuthorList>
        <PublicationTypeList><PublicationType>Editorial</PublicationType></PublicationTypeList>
      </Article>
    </MedlineCitation>
  </PubmedArticle>
</PubmedArticleSet>
