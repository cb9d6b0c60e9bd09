<?xml version="1.0" encoding="utf-8"?>
<assemblies>
  <assembly name="Shop.dll" total="4" passed="2" failed="1" skipped="1" errors="0">
    <errors />
    <collection name="Test collection for Shop.CartTests" total="4" passed="2" failed="1" skipped="1">
      <test name="Shop.CartTests.Adds" type="Shop.CartTests" method="Adds" time="62.5" result="Pass" />
      <test name="Shop.CartTests.Rounds (1)" result="Pass" />
      <test name="Shop.CartTests.Rounds (2)" result="Fail">
        <output><![CDATA[paid 5 €]]></output>
        <failure exception-type="Xunit.Sdk.EqualException">
          <message><![CDATA[Expected:<2>. Actual:<3>.]]></message>
          <stack-trace><![CDATA[   at Shop.CartTests.Rounds(Int32 n) in tests/CartTests.cs:line 2]]></stack-trace>
        </failure>
      </test>
      <test name="Shop.CartTests.Waits" result="Skip"><reason><![CDATA[no bank]]></reason></test>
    </collection>
  </assembly>
</assemblies>
