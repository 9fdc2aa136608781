"""Reading characters from OBJ, glTF and FBX, and writing them skinned as GLB or VRM."""
