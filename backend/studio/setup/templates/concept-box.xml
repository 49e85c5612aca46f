<TextArea name="concept" toName=$text perRegion="true" displayMode="region-list" editable="true" rows="1"
          smart="false" placeholder="No concept yet"/>
