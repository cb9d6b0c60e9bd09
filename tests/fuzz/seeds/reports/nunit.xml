<?xml version="1.0" encoding="utf-8"?>
<test-run id="0" testcasecount="4" result="Failed" total="4" passed="2" failed="1" skipped="1">
  <test-suite type="TestFixture" name="CartTests" fullname="Shop.CartTests" result="Failed" site="Child">
    <failure><message><![CDATA[One or more child tests had errors]]></message></failure>
    <test-case name="Adds" fullname="Shop.CartTests.Adds" result="Passed" duration="62.5" />
    <test-suite type="ParameterizedMethod" name="Rounds" result="Failed" site="Child">
      <test-case name="Rounds (1)" fullname="Shop.CartTests.Rounds (1)" result="Passed" />
      <test-case name="Rounds (2)" fullname="Shop.CartTests.Rounds (2)" result="Failed">
        <failure>
          <message><![CDATA[Expected:<2>. Actual:<3>.]]></message>
          <stack-trace><![CDATA[   at Shop.CartTests.Rounds(Int32 n) in tests/CartTests.cs:line 2]]></stack-trace>
        </failure>
        <output><![CDATA[paid 5 €]]></output>
      </test-case>
    </test-suite>
    <test-case name="Waits" fullname="Shop.CartTests.Waits" result="Skipped" label="Ignored">
      <reason><message><![CDATA[no bank]]></message></reason>
    </test-case>
  </test-suite>
</test-run>
