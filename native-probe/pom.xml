<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.compilebroker</groupId>
    <artifactId>compile-broker</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>native-probe</artifactId>
  <description>Asks the CPU, the C library and the kernel what this node is.</description>

  <dependencies>
    <dependency>
      <groupId>org.compilebroker</groupId>
      <artifactId>cache-key</artifactId>
    </dependency>
    <dependency>
      <groupId>net.java.dev.jna</groupId>
      <artifactId>jna</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <systemPropertyVariables>
            <!-- JNA would otherwise unpack itself under ~/.cache and run ldconfig. -->
            <jna.tmpdir>${project.build.directory}/jna</jna.tmpdir>
            <jna.platform.library.path>/usr/lib</jna.platform.library.path>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
