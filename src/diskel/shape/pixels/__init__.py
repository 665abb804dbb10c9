"""What pictures, masks, label images and arrays mean."""
