<View>
  <Style>.lsf-htx-richtext { font-size: 1.1em; line-height: 1.8; max-width: 60em }</Style>
  <Labels name="label" toName="text">
    $labels
  </Labels>
  <Text name="text" value="$$text"/>
$rest</View>
