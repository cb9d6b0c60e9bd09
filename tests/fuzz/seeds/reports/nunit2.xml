<?xml version="1.0" encoding="utf-8" standalone="no"?>
<!--The form of version 2, whose total leaves out what did not run.-->
<test-results name="Shop" total="3" errors="0" failures="1" not-run="1" ignored="1">
  <test-suite type="TestFixture" name="CartTests" executed="True" result="Failure" success="False">
    <results>
      <test-case name="Shop.CartTests.Adds" executed="True" result="Success" time="62,5" />
      <test-case name="Shop.CartTests.Rounds (1)" executed="True" result="Success" />
      <test-case name="Shop.CartTests.Rounds (2)" executed="True" result="Failure">
        <failure>
          <message>Expected:&lt;2&gt;. Actual:&lt;3&gt;.</message>
          <stack-trace>at Shop.CartTests.Rounds(Int32 n) in tests/CartTests.cs:line 2</stack-trace>
        </failure>
      </test-case>
      <test-case name="Shop.CartTests.Waits" executed="False" result="Ignored">
        <reason><message>no bank</message></reason>
      </test-case>
    </results>
  </test-suite>
</test-results>
