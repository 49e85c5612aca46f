<View>
  <Labels name="label" toName="text">
    <Label value="Disability" background="#009E73"/>
    <Label value="Negation" background="#CC79A7"/>
    <Label value="Scope" background="#E69F00"/>
  </Labels>
  <View style="font-size: 1.1em; line-height: 1.8; max-width: 60em">
    <Text name="text" value="$text"/>
  </View>
</View>
