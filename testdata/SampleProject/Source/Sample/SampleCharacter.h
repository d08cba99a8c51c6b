#pragma once

UCLASS()
class SAMPLE_API ASampleCharacter : public ACharacter
{
	GENERATED_BODY()
};
