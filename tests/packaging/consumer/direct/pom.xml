<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>example</groupId><artifactId>consumer</artifactId><version>1</version></parent>
  <artifactId>direct</artifactId>

  <dependencies>
    <dependency>
      <groupId>org.ferrule</groupId>
      <artifactId>ferrule</artifactId>
      <version>0.1.0</version>
    </dependency>
  </dependencies>
</project>
