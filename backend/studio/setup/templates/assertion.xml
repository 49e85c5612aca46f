<View visibleWhen="region-selected">
  <Choices name="assertion" toName="text" perRegion="true" choice="single-radio" showInline="true">
    <Choice value="Present" hotkey="q"/>
    <Choice value="Absent" hotkey="w"/>
    <Choice value="Possible" hotkey="e"/>
    <Choice value="Family" hotkey="f"/>
  </Choices>
</View>
