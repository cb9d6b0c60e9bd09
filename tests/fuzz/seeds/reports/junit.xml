<?xml version="1.0" encoding="UTF-8"?>
<testsuites><testsuite name="a.B" tests="3" file="a.test.js">
<testcase name="é &amp; &#x41;" classname="a.B" time="1,024.12" line="3" status="run"/>
<testcase name="b"><failure message="no" type="E">1 < 2 <![CDATA[</failure>]]>
 at a (a.js:1)</failure><system-out>[[ATTACHMENT|a.png]]</system-out></testcase>
<testcase name="c"><skipped type="todo"/></testcase><error>setup</error>
</testsuite></testsuites>
