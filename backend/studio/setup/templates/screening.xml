<View>
  <Style>.lsf-htx-richtext { font-size: 1.1em; line-height: 1.8; max-width: 60em }</Style>
  <Choices name="screening" toName="text" choice="single-radio" showInline="true" required="true">
    <Choice value="Relevant" hotkey="1"/>
    <Choice value="Not relevant" hotkey="2"/>
  </Choices>
  <Text name="text" value="$$text"/>
</View>
