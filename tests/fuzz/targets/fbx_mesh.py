from support.meshes import read_and_weight

EXAMPLES = 2
"""Each starts ufbx twice."""
WEDGE = b"""; FBX 7.4.0 project file
FBXHeaderExtension: { FBXVersion: 7400 }
GlobalSettings: { Properties70: {
  P: "UpAxis", "int", "Integer", "",1
  P: "UnitScaleFactor", "double", "Number", "",100
} }
Objects: {
  Geometry: 1, "Geometry::", "Mesh" {
    Vertices: *15 { a: 0,0,0, 1,0,0, 1,1.5,0.2, 0.6,0.4,0, 0,1.5,0.7 }
    PolygonVertexIndex: *8 { a: 0,1,2,3,-5, 4,2,-1 }
    LayerElementNormal: 0 {
      MappingInformationType: "ByPolygon"
      ReferenceInformationType: "Direct"
      Normals: *6 { a: 0,0,1, 0,1,0 }
    }
    LayerElementUV: 0 {
      MappingInformationType: "ByPolygonVertex"
      ReferenceInformationType: "IndexToDirect"
      UV: *4 { a: 0,0, 1,0.25 }
      UVIndex: *8 { a: 0,1,1,0,0,1,0,1 }
    }
    LayerElementMaterial: 0 {
      MappingInformationType: "ByPolygon"
      ReferenceInformationType: "IndexToDirect"
      Materials: *2 { a: 0,1 }
    }
  }
  Model: 2, "Model::wedge", "Mesh" { Properties70: {
    P: "Lcl Scaling", "Lcl Scaling", "", "A",2,2,2
    P: "GeometricTranslation", "Vector3D", "Vector", "",0,1,0
  } }
  Material: 3, "Material::red", "" {
    ShadingModel: "phong"
    Properties70: { P: "DiffuseColor", "Color", "", "A",1,0,0 }
  }
  Texture: 4, "Texture::skin", "" { RelativeFilename: "skin.png" }
  Model: 5, "Model::bone", "LimbNode" { }
  Deformer: 6, "Deformer::", "Skin" { }
  Deformer: 7, "SubDeformer::", "Cluster" {
    Indexes: *3 { a: 0,1,4 }
    Weights: *3 { a: 1,0.5,1 }
    Transform: *16 { a: 1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,0,1 }
    TransformLink: *16 { a: 1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,0,1 }
  }
}
Connections: {
  C: "OO",2,0
  C: "OO",1,2
  C: "OO",3,2
  C: "OP",4,3, "DiffuseColor"
  C: "OO",5,0
  C: "OO",6,1
  C: "OO",7,6
  C: "OO",5,7
}
"""


def seeds():
    return [WEDGE]


def read(data, folder):
    read_and_weight(folder / "mesh.fbx", data)
