<View>
  <Labels name="label" toName="text">
    <Label value="Chemical" background="#0072B2"/>
  </Labels>
  <View style="font-size: 1.1em; line-height: 1.8; max-width: 60em">
    <Text name="text" value="$text"/>
  </View>
  <TextArea name="concept" toName="text" perRegion="true" displayMode="region-list" editable="true" rows="1"
            placeholder="Concept id, such as MESH:D001241"/>
</View>
