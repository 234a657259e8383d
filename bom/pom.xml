<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!-- It has no parent, whose versions of other libraries would reach every project that imports it. -->
  <groupId>dev.twinwire</groupId>
  <artifactId>twinwire-bom</artifactId>
  <version>0.1.0</version>
  <packaging>pom</packaging>
  <description>Keeps an application's Twinwire artifacts at one version</description>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>dev.twinwire</groupId>
        <artifactId>twinwire</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.twinwire</groupId>
        <artifactId>twinwire-spi</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.twinwire</groupId>
        <artifactId>twinwire-core</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.twinwire</groupId>
        <artifactId>twinwire-backend-sim</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.twinwire</groupId>
        <artifactId>twinwire-backend-verbs</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.twinwire</groupId>
        <artifactId>twinwire-backend-tcp</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.twinwire</groupId>
        <artifactId>twinwire-backend-shm</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.twinwire</groupId>
        <artifactId>twinwire-remote-memory</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.twinwire</groupId>
        <artifactId>twinwire-scenarios</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.twinwire</groupId>
        <artifactId>twinwire-testkit</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.twinwire</groupId>
        <artifactId>twinwire-micrometer</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-clean-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.2.0</version>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
