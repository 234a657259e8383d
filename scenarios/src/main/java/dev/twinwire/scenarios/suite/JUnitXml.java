package dev.twinwire.scenarios.suite;

import java.io.IOException;
import java.io.Writer;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;

/** Writes results in the XML format that CI systems read. */
public final class JUnitXml {
  private final XMLStreamWriter xml;

  private JUnitXml(XMLStreamWriter xml) {
    this.xml = xml;
  }

  /** Writes a document that declares UTF-8, and leaves the writer open. */
  public static void write(SuiteResult result, Writer out) throws IOException {
    try {
      new JUnitXml(XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(out)).suite(result);
    } catch (XMLStreamException e) {
      throw new IOException("cannot write the JUnit report: " + e.getMessage(), e);
    }
  }

  private void suite(SuiteResult result) throws XMLStreamException {
    String name = result.suite() + "." + result.backend();
    xml.writeStartDocument("UTF-8", "1.0");
    start(0, "testsuite");
    attribute("name", name);
    attribute("tests", result.cases().size());
    attribute("failures", result.count(CaseResult.Status.FAILED));
    attribute("errors", 0);
    attribute("skipped", result.count(CaseResult.Status.SKIPPED));
    time(result.cases().stream().map(CaseResult::time).reduce(Duration.ZERO, Duration::plus));
    properties(result.facts());
    for (CaseResult each : result.cases()) {
      testCase(name, each);
    }
    newLine(0);
    xml.writeEndDocument();
    newLine(0);
    xml.flush();
  }

  private void properties(Map<String, Object> facts) throws XMLStreamException {
    start(1, "properties");
    for (Map.Entry<String, Object> fact : facts.entrySet()) {
      start(2, "property");
      attribute("name", fact.getKey());
      attribute("value", fact.getValue());
      xml.writeEndElement();
    }
    newLine(1);
    xml.writeEndElement();
  }

  private void testCase(String className, CaseResult result) throws XMLStreamException {
    start(1, "testcase");
    attribute("classname", className);
    attribute("name", result.name());
    time(result.time());
    if (result.status() != CaseResult.Status.PASSED) {
      xml.writeStartElement(result.status() == CaseResult.Status.FAILED ? "failure" : "skipped");
      attribute("message", result.detail().lines().findFirst().orElse(""));
      xml.writeCharacters(legal(result.detail()));
      xml.writeEndElement();
    } else if (!result.detail().isEmpty()) {
      xml.writeStartElement("system-out");
      xml.writeCharacters(legal(result.detail()));
      xml.writeEndElement();
    }
    xml.writeEndElement();
  }

  private void start(int depth, String element) throws XMLStreamException {
    newLine(depth);
    xml.writeStartElement(element);
  }

  private void newLine(int depth) throws XMLStreamException {
    xml.writeCharacters("\n" + "  ".repeat(depth));
  }

  private void time(Duration time) throws XMLStreamException {
    attribute("time", String.format(Locale.ROOT, "%.3f", time.toNanos() / 1e9));
  }

  private void attribute(String name, Object value) throws XMLStreamException {
    xml.writeAttribute(name, legal(value.toString()));
  }

  /** XML 1.0 has no way to write most control characters or half a surrogate pair; spell them. */
  private static String legal(String text) {
    StringBuilder result = new StringBuilder();
    text.codePoints()
        .forEach(c -> result.append(isLegal(c) ? Character.toString(c) : "\\u%04x".formatted(c)));
    return result.toString();
  }

  private static boolean isLegal(int c) {
    return c == '\t'
        || c == '\n'
        || c == '\r'
        || (c >= ' ' && c < 0xD800)
        || (c >= 0xE000 && c <= 0xFFFD)
        || c >= 0x10000;
  }
}
