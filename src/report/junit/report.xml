{%- macro totals(of) -%}
tests="{{ of.tests }}" failures="{{ of.failures }}" errors="{{ of.errors }}" skipped="{{ of.skipped }}" time="{{ self::seconds(of.duration)|safe }}"
{%- endmacro -%}

{% macro properties(list, indent) -%}
{% if !list.is_empty() %}
{{ indent|safe }}<properties>
{%- for (name, value) in list.iter() %}
{{ indent|safe }}  <property name="{{ name|safe }}" value="{{ value }}"/>
{%- endfor %}
{{ indent|safe }}</properties>
{%- endif -%}
{% endmacro -%}

<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="regress" {{ totals(Totals::of(suites)) }}>
{%- for suite in suites %}
  <testsuite name="{{ suite.name }}" {{ totals(Totals::of(std::slice::from_ref(suite))) }}>
    {{- properties(suite.properties, "    ") }}
    {%- for case in suite.cases %}
    <testcase name="{{ case.name }}"
      {%- if let Some(file) = case.file %} classname="{{ file.to_string_lossy() }}" file="{{ file.to_string_lossy() }}"
      {%- else %} classname="{{ suite.name }}"
      {%- endif %}
      {%- if let Some(line) = case.line %} line="{{ line|safe }}"{% endif %}
      {%- if let Some(duration) = case.duration %} time="{{ self::seconds(duration)|safe }}"{% endif %}
    {%- if let Some(element) = case.element() %}>
      {{- properties(case.properties(), "      ") }}
      <{{ element|safe }} message="{{ case.message }}">{{ case.text() }}</{{ element|safe }}>
      {%- if !case.artifacts.is_empty() %}
      <system-out>
        {%- for path in case.artifacts %}
[[ATTACHMENT|{{ path.to_string_lossy() }}]]
        {%- endfor %}
      </system-out>
      {%- endif %}
    </testcase>
    {%- else %}/>
    {%- endif %}
    {%- endfor %}
    {%- if !suite.output.is_empty() %}
    <system-out>{{ suite.output }}</system-out>
    {%- endif %}
  </testsuite>
{%- endfor %}
</testsuites>

