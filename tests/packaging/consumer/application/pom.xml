<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>example</groupId><artifactId>consumer</artifactId><version>1</version></parent>
  <artifactId>application</artifactId>

  <dependencies>
    <dependency>
      <groupId>example</groupId>
      <artifactId>library</artifactId>
      <version>1</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <configuration>
          <shadedArtifactAttached>true</shadedArtifactAttached>
        </configuration>
        <executions>
          <execution>
            <id>shaded</id>
            <goals><goal>shade</goal></goals>
          </execution>
          <execution>
            <id>relocated</id>
            <goals><goal>shade</goal></goals>
            <configuration>
              <shadedClassifierName>relocated</shadedClassifierName>
              <relocations>
                <relocation><pattern>org.ferrule</pattern><shadedPattern>hidden.ferrule</shadedPattern></relocation>
              </relocations>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
